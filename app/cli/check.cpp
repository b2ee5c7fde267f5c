// kstep check: verifies another program's trace, from a file or as the program runs.
#include <fmt/format.h>

#include <filesystem>

#include "app/cli/homework.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/check/checker.h"
#include "engine/check/live/live_trace.h"
#include "engine/job/data_notes.h"
#include "engine/job/view_options.h"

namespace kstep::cli {
namespace {

Dataset read_dataset(const FitOptions& options, Terminal& terminal) {
  Progress& progress = terminal.progress();
  const std::shared_ptr<const Table> table = read_table(options.source, progress);
  std::vector<std::string> notes = table->notes;
  Dataset data(point_set_of(table), fit_view_for(options, *table, notes, progress), progress);
  add_data_notes(data, notes);
  terminal.print_notes(notes);
  return data;
}

bool is_read_once(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdin" || std::filesystem::is_fifo(path, ignored);
}

void require_safe_fixture(const Arguments& arguments) {
  InputFiles inputs = input_files_of(arguments.launch.options);
  for (const std::string& trace : arguments.traces)
    inputs.push_back({trace == "-" ? "/dev/stdin" : trace, "trace"});
  for (const std::string& path : check::fixture_paths(arguments.fixture)) require_not_an_input(path, inputs);
  check::require_fixture_folder(arguments.fixture);
}

void require_sensible_sources(const Arguments& arguments) {
  const std::string& data = arguments.launch.options.source.location;
  const std::vector<std::string>& traces = arguments.traces;
  if (traces.empty() && arguments.program.empty())
    throw InputError(
        "there is nothing to check. Write: kstep check DATA TRACE, or kstep check DATA -- PROGRAM");
  if (data == "-" && (std::ranges::count(traces, "-") > 0 || !arguments.program.empty()))
    throw InputError("the data and the trace cannot both be standard input. Name a file for one of them.");
  if (data.ends_with(".jsonl") && !traces.empty() && !traces[0].ends_with(".jsonl"))
    throw InputError("the data comes first and the trace second. Write: kstep check DATA TRACE");
  if (std::error_code ignored;
      traces.size() > 1 && traces[1].ends_with(".py") && !std::filesystem::exists(traces[0], ignored))
    throw InputError("a program comes after two dashes. Write: kstep check DATA -- " +
                     printable(join_words(traces)));
  if (!arguments.program.empty() && (traces.size() > 1 || !arguments.report.empty()))
    throw InputError(
        "a program has one trace. Run it first, and then check its files or write their report.");
}

// The line that gives the command to open the fault in the workbench. Empty if there is no fault after the
// start, or if the workbench could not read the files again.
std::string workbench_hint(const Arguments& arguments, const check::Result& result) {
  const FitOptions& options = arguments.launch.options;
  if (!result.fault || result.fault->iteration == 0 || is_read_once(options.source.location) ||
      std::ranges::any_of(arguments.traces, is_read_once))
    return "";
  Words words = words_of(options);
  if (arguments.program.empty()) {
    words.insert(words.end(), {"--open-trace", arguments.traces[0]});
  } else {
    words.insert(words.begin(), "watch");
    std::ranges::copy(watch_words(arguments), std::back_inserter(words));
  }
  return "\nTo see it: kstep " + join_words(words) + "\n";
}

int report(const Arguments& arguments, CheckSession& session, check::Result result) {
  Terminal& terminal = session.terminal();
  const Dataset& data = session.data();
  const bool program_failed = result.program_end && result.program_end->failed;
  if (!program_failed) session.rank(result);
  terminal.print_notes(result.notes);
  if (!arguments.fixture.empty()) {
    terminal.print_notes({result.fault
                              ? check::write_fixture(arguments.fixture, result, data, terminal.progress())
                              : "no step fails, so no fixture was written."});
  }
  terminal.print_result(arguments.json ? check::as_json(result, data)
                                       : check::as_text(result, data) + workbench_hint(arguments, result));
  return result.fault || program_failed ? 1 : 0;
}

// The data is read after the first record, since many programs write it when they start.
int check_program(const Arguments& arguments, Terminal& terminal) {
  bool has_noted_debugger = false;
  check::LiveHooks hooks{.on_activity = [&](check::Activity activity, int process_id) {
    if (activity == check::Activity::debugged && !std::exchange(has_noted_debugger, true))
      terminal.print_notes(
          {"a debugger has stopped the program. That time does not count towards --timeout."});
    if (activity != check::Activity::overdue) return;
    terminal.print_notes({fmt::format(
        "the program is slow to send a record, and may hang. To see where: gdb -p {}", process_id)});
  }};
  if (const double seconds = parse_number("--timeout", arguments.timeout, 0, 1e9); seconds > 0)
    hooks.timeout_s = seconds;
  terminal.progress().begin("Waiting for the program");
  check::LiveTrace live(
      {.program = arguments.program, .file = arguments.traces.empty() ? "" : arguments.traces[0]}, hooks,
      terminal.progress());
  live.wait_for_start();
  CheckSession session(arguments, terminal);

  size_t lines = 0;
  std::optional<check::ProgramEnd> end;
  const auto next_line = [&] {
    terminal.progress().begin(fmt::format("Checking record {}", ++lines));
    std::optional<std::string> line = live.next_line();
    if (!line && !end) end = live.wait_for_end();
    if (end && end->failed && lines == 2) {
      throw InputError(fmt::format("the program {}, and has sent only its start. {}", end->words,
                                   "Its output may say why."));
    }
    return line;
  };
  check::TraceReader reader(next_line, "the trace of " + quote(live.name()), live.folder(), session.data(),
                            session.declared().covariance, terminal.progress());
  // A program may run long after its first fault, so that is told at once.
  const auto tell = [&](const check::Result& so_far) {
    if (!end) terminal.print_notes({check::headline(so_far) + "."});
  };
  check::Result result =
      check::check_trace(session.data(), reader, session.declared(), terminal.progress(), tell);
  result.program_end = end;
  std::ranges::copy(live.notes(), std::back_inserter(result.notes));
  return report(arguments, session, std::move(result));
}

}  // namespace

CheckSession::CheckSession(const Arguments& arguments, Terminal& terminal)
    : options_(arguments.launch.options),
      terminal_(terminal),
      restarts_(parse_count("--restarts", arguments.check_restarts, 0, 100000)),
      data_(read_dataset(options_, terminal)) {}

void CheckSession::rank(check::Result& result) {
  if (result.fault || restarts_ == 0) return;
  Progress& progress = terminal_.progress();
  if (!device_) device_ = open_device(data_, options_.device, options_.precision, progress, result.notes);
  const std::unique_ptr<Backend> backend = device_->make_backend();
  FitContext fit_context{data_, *backend, progress};
  check::rank_among_restarts(result, restarts_, options_.seed, fit_context);
  terminal_.print_notes({device_->takeover()});
}

int run_check(const Arguments& arguments) {
  require_sensible_sources(arguments);
  std::error_code ignored;
  if (arguments.program.empty() && (arguments.traces.size() > 1 || !arguments.report.empty() ||
                                    std::filesystem::is_directory(arguments.traces[0], ignored)))
    return check_many(arguments);
  if (!arguments.fixture.empty()) require_safe_fixture(arguments);
  Terminal terminal;
  if (!arguments.program.empty()) return check_program(arguments, terminal);
  CheckSession session(arguments, terminal);
  return report(
      arguments, session,
      check::check_trace(session.data(), arguments.traces[0], session.declared(), terminal.progress()));
}

}  // namespace kstep::cli
