// Parses the command line. No other file includes CLI11, which is slow to compile.
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <filesystem>

#include "app/cli/cli.h"
#include "app/persistence/workspace_file.h"
#include "engine/base/text.h"

namespace kstep::cli {
namespace {

using Group = Option::Group;

constexpr const char* kDataHelp =
    "A file, - for standard input, sample:NAME, or a generator such as blobs:n=1e6,k=4";

CLI::Option* add_fit_option(CLI::App& app, FitOptions& options, const Option& option) {
  const char* const titles[] = {"Data", "Model", "Machine"};
  const auto set = [&options, &option](const CLI::results_t& values) {
    option.set(options, values);
    return true;
  };
  const std::string names =
      option.setting == Setting::variable ? option.flag + "," + kSheetFlag : option.flag;
  // CLI11 gives a flag the value in braces, unless another follows an equals sign.
  CLI::Option* added =
      option.is_switch
          ? app.add_flag(option.flag + "{on}")
                ->description(option.help)
                ->each([&options, &option](const std::string& value) { option.set(options, {value}); })
          : app.add_option(names, set, option.help)->type_name(option.value_name);
  return added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->group(titles[static_cast<size_t>(option.group)]);
}

void add_fit_options(CLI::App& app, FitOptions& options, std::initializer_list<Group> groups,
                     std::initializer_list<Setting> except = {}) {
  for (const Option& option : option_table()) {
    if (std::ranges::count(groups, option.group) > 0 && std::ranges::count(except, option.setting) == 0)
      add_fit_option(app, options, option);
  }
}

void add_text(CLI::App& app, const std::string& name, std::string& value, const char* type,
              const char* help) {
  app.add_option(name, value, help)->type_name(type)->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

void add_window_options(CLI::App& app, Launch& launch) {
  add_text(app, "--script", launch.script_path, "FILE", "Commands to carry out once the data is open");
  add_text(app, "--theme", launch.theme, "dark|light", "The colours");
  add_text(app, "--size", launch.size, "WxH", "The size in pixels");
}

void add_picture_options(CLI::App& app, Launch& launch) {
  app.add_option("DATA", launch.options.source.location,
                 std::string(kDataHelp) + "; a .kstep workspace; or a lesson, such as lesson:kmeans")
      ->type_name("");
  add_text(app, "--data", launch.data_path, "FILE", "Where a workspace's data has moved to");
  add_text(app, "--open-trace", launch.trace_path, "FILE",
           "Check another program's trace on the data, and show it as a run");
  add_text(app, "--page", launch.page, "N|end", "The page of a lesson");
  add_window_options(app, launch);
  add_fit_options(app, launch.options, {Group::data, Group::model, Group::machine});
}

CLI::App& add_reporting_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("DATA", arguments.launch.options.source.location, kDataHelp)->type_name("")->required();
  command.add_flag("--json", arguments.json, "Print JSON, for programs");
  return command;
}

void add_diagnose_flag(CLI::App& command, Arguments& arguments) {
  command.add_flag("--diagnose", arguments.diagnose,
                   "Also try moves, to find out whether the fit is in a local optimum");
}

void add_sweep_command(CLI::App& app, Arguments& arguments) {
  FitOptions& options = arguments.launch.options;
  CLI::App& sweep = add_reporting_command(app, "sweep", "Score a range of k", arguments);
  sweep
      .add_option("-k", arguments.k_range,
                  "The numbers of clusters to try (2..12; from 1 with all covariances)")
      ->type_name("FIRST..LAST")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  add_diagnose_flag(sweep, arguments);
  add_fit_options(sweep, options, {Group::data, Group::model, Group::machine},
                  {Setting::k, Setting::covariance});
  std::vector<std::string> kinds = kCovarianceNames;
  kinds.emplace_back("all");
  const auto choose = [&arguments, &options, kinds](const std::string& value) {
    const size_t kind = parse_choice("--covariance", value, kinds);
    arguments.all_covariances = kind == kCovarianceNames.size();
    options.covariance = static_cast<CovarianceKind>(arguments.all_covariances ? 0 : kind);
  };
  sweep
      .add_option_function<std::string>("--covariance", choose,
                                        "The covariances of a mixture; all tries each kind (full)")
      ->type_name(join(kinds, "|"))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
      ->group("Model");
}

// The options of both check and watch.
void add_convention_options(CLI::App& command, FitOptions& options) {
  const std::pair<const char*, const char*> model_options[] = {
      {"--covariance", "The other program's covariances (found from the trace)"},
      {"--reg", "What it adds to the diagonal of each covariance (found from the trace)"},
      {"--empty", "What its empty clusters do (found from the trace)"},
      {"--seed", "Decides the starts of the restarts (0)"}};
  for (const auto& [flag, help] : model_options) {
    add_fit_option(command, options, *std::ranges::find(option_table(), flag, &Option::flag))
        ->description(help);
  }
  add_fit_options(command, options, {Group::data, Group::machine});
}

void add_check_command(CLI::App& app, Arguments& arguments) {
  CLI::App& check = add_reporting_command(
      app, "check", "Verify another program's k-means or EM, and name the bug", arguments);
  check.footer("To run a program and check its records as they come: kstep check DATA -- PROGRAM ARGUMENTS");
  check
      .add_option("TRACE", arguments.traces,
                  "Its iterations, as JSON Lines or a .npy of means; or several traces, or a folder of them")
      ->type_name("");
  add_text(check, "--report", arguments.report, "FOLDER",
           "Write a CSV of the verdicts, and an HTML page for each trace");
  add_text(check, "--fixture", arguments.fixture, "FOLDER", "Write the first failing step as a small test");
  add_text(check, "--restarts", arguments.check_restarts, "N",
           "Rank a right run among this many of kstep's own (10; 0 for none)");
  add_text(check, "--timeout", arguments.timeout, "SECONDS",
           "End a program that sends no record for this long (60; 0 for never)");
  add_convention_options(check, arguments.launch.options);
}

void add_watch_command(CLI::App& app, Arguments& arguments) {
  Launch& launch = arguments.launch;
  CLI::App& watch = *app.add_subcommand("watch", "Step through another program's k-means or EM as it runs");
  watch.footer("To start a program and hold it at each record: kstep watch DATA -- PROGRAM ARGUMENTS");
  watch.add_option("DATA", launch.options.source.location, kDataHelp)->type_name("")->required();
  watch.add_option("TRACE", arguments.traces, "A file to follow while it is written")
      ->type_name("")
      ->expected(0, 1);
  add_text(watch, "--pipes", arguments.pipes, "READ,WRITE",
           "Watch the program that started kstep, through two inherited descriptors");
  add_window_options(watch, launch);
  add_convention_options(watch, launch.options);
}

// Whether a word that follows "--" names data or a trace, and not a program.
bool is_input(const std::string& word) {
  for (const char* ending : {".jsonl", ".json", ".npy", ".gz", ".csv"}) {
    if (word.ends_with(ending)) return true;
  }
  std::error_code ignored;
  const bool is_plain_file = std::filesystem::exists(word, ignored) && access(word.c_str(), X_OK) != 0;
  const bool is_folder = word.find('/') != std::string::npos && std::filesystem::is_directory(word, ignored);
  return word == "-" || is_folder || (is_plain_file && !word.ends_with(".py"));
}

// Takes the program that follows "--" off a command line of check or watch. The dashes can also just end the
// options, as in "check -- DATA TRACE" and "check DATA -- TRACE".
std::vector<std::string> take_program(int& argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const auto dashes = std::ranges::find(words, "--");
  if (words.end() - dashes < 2 || (words[1] != "check" && words[1] != "watch")) return {};
  const auto is_option = [](const std::string& word) { return word.starts_with("--"); };
  if (std::all_of(words.begin() + 2, dashes, is_option) || is_input(dashes[1])) return {};
  argc = static_cast<int>(dashes - words.begin());
  return {dashes + 1, words.end()};
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  FitOptions& options = arguments.launch.options;
  CLI::App app(
      "Steps k-means and Gaussian-mixture EM, half an iteration at a time.\n"
      "With no subcommand it opens the workbench, on DATA or on a sample.",
      "kstep");
  app.set_version_flag("--version", "kstep " KSTEP_VERSION);
  app.require_subcommand(0, 1);
  add_picture_options(app, arguments.launch);
  add_text(app, "--commands", arguments.launch.command_pipes, "READ,WRITE",
           "Take script commands from another program, and answer them, on these inherited descriptors");

  CLI::App& present = *app.add_subcommand(
      "present", "Show the canvas alone, in large type; full screen unless --size is given");
  add_text(present, "--monitor", arguments.launch.monitor, "N|NAME",
           "The monitor to fill (1), or from-left:N");
  add_picture_options(present, arguments.launch);

  CLI::App& fit = add_reporting_command(app, "fit", "Fit and report", arguments);
  add_text(fit, "--labels", arguments.labels, "FILE", "Write each row's cluster, as CSV or .npy");
  add_text(fit, "--table-out", arguments.table_out, "FILE.csv",
           "Write every row and column of the data, and then its cluster");
  add_text(fit, "--image-out", arguments.image_out, "FILE.png", "Write an image in its centroids' colours");
  add_text(fit, "--model-out", arguments.model_out, "FILE",
           "Write the result (.json) or the model as text (.txt)");
  add_text(fit, "--scaled-out", arguments.scaled_out, "FILE",
           "Write the chosen columns as scaled, as CSV or .npy");
  add_text(fit, "--trace", arguments.trace, "FILE", "Write every iteration, as kstep check reads it");
  add_text(fit, "--run-out", arguments.run_out, "FOLDER",
           "Write the result, the labels and every half-step, for other programs");
  add_text(fit, "--save", arguments.save, "FILE.kstep", "Write every step of every restart as a workspace");
  fit.add_option("--break", arguments.breakpoints,
                 "Stop at the first of: empty, collapse, wrong-way, changed:N, close:D, row:R, iteration:N; "
                 "may be repeated")
      ->type_name("RULE")
      ->allow_extra_args(false);
  fit.add_flag("--compact-covariances", arguments.compact_covariances,
               "In JSON, write diag, spherical and tied covariances without their zeros and repeats");
  add_diagnose_flag(fit, arguments);
  fit.add_flag("--timing", arguments.timing, "Report the time of each phase");
  add_fit_options(fit, options, {Group::data, Group::model, Group::machine});

  CLI::App& render =
      *app.add_subcommand("render", "Draw a step, a grid of steps, a clip or a web page; needs no display");
  render
      .add_option("-o,--output", arguments.output, "The file to write: .png, .svg, .pdf, .html, .gif or .mp4")
      ->type_name("FILE")
      ->required();
  add_text(render, "--at", arguments.at, "ITERATION|em:ITERATION|end",
           "The step to draw (the end, or where the script stops)");
  add_text(render, "--steps", arguments.steps, "LIST",
           "Half-steps, such as 0,1,2,end or 0..6: for a grid, or the extent of a clip");
  render
      .add_option_function<std::string>(
          "--title", [&arguments](const std::string& text) { arguments.figure.title = parse_title(text); },
          "A title in place of the step's caption; an empty one leaves the axes alone")
      ->type_name("TEXT")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  render.add_flag("--legend", arguments.figure.legend, "List the clusters' colours, names and sizes");
  render
      .add_option_function<std::string>(
          "--chart",
          [&arguments](const std::string& name) {
            arguments.figure.chart = static_cast<ChartKind>(parse_choice("--chart", name, kChartNames));
          },
          "Draw this chart alone")
      ->type_name(join(kChartNames, "|"))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  add_text(render, "--font-size", arguments.font_size, "PT",
           "The size of the numbers on the axes, in print (8)");
  add_text(render, "--letters", arguments.letters, "on|off",
           "Mark a grid's panels (a), (b) and so on (on in print)");
  add_picture_options(render, arguments.launch);
  render.get_option("--size")->description(
      "The size in pixels, or in print with a unit: 15x10cm, or mm, in or pt");

  add_sweep_command(app, arguments);
  add_check_command(app, arguments);
  add_watch_command(app, arguments);

  add_fit_options(add_reporting_command(app, "info", "Say what a file holds and how it is read", arguments),
                  options, {Group::data, Group::machine});
  CLI::App& bench =
      add_reporting_command(app, "bench", "Time iterations and pictures on this machine", arguments);
  bench.get_option("DATA")->required(false)->description(std::string(kDataHelp) +
                                                         ". Without it, some twenty usual shapes are timed");
  add_fit_options(bench, options, {Group::data, Group::model, Group::machine},
                  {Setting::stop, Setting::restarts, Setting::refine});
  bench.get_option("--init")->description("The start, as for kstep fit (random)");
  bench.get_option("--max-iter")->description("The iterations to average over (20)");
  bench.get_option("--kmeans-iter")->description("Iterations of k-means before EM, which are not timed (0)");

  app.add_subcommand("doctor", "Check the GPU, the driver, OpenGL, interop and the windows")
      ->add_flag("--json", arguments.json, "Print JSON, for programs");

  arguments.program = take_program(argc, argv);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) {
      app.exit(error);
      return std::nullopt;
    }
    const std::string name = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    // CLI11's own message has the unexpected words backwards.
    const bool has_extras = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
    const std::string cause =
        has_extras ? "these arguments were not expected: " + join(app.remaining(true), " ") : error.what();
    throw InputError(printable(cause) + ". See kstep " + name + "--help.");
  }
  if (!app.get_subcommands().empty()) arguments.subcommand = app.get_subcommands()[0]->get_name();
  if (is_workspace_path(options.source.location) && !app.get_subcommands().empty() &&
      app.get_subcommands()[0]->get_option_no_throw("--data") == nullptr) {
    throw InputError(
        "kstep " + arguments.subcommand +
        " reads data, and not a workspace. Open that with kstep, kstep present or kstep render.");
  }
  return arguments;
}

}  // namespace kstep::cli
