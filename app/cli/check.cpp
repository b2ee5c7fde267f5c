// kstep check: verifies another program's trace.
#include "engine/check/check.h"

#include <filesystem>

#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "app/commands/words.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/job/data_notes.h"
#include "engine/job/job.h"
#include "engine/job/overwrite_guard.h"
#include "engine/job/view_options.h"

namespace kstep::cli {

namespace {

bool is_read_once(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdin" || std::filesystem::is_fifo(path, ignored);
}

void require_safe_fixture(const Arguments& arguments) {
  InputFiles inputs = input_files_of(arguments.launch.options);
  inputs.push_back({arguments.trace == "-" ? "/dev/stdin" : arguments.trace, "trace"});
  for (const std::string& path : check::fixture_paths(arguments.fixture)) require_not_an_input(path, inputs);
  check::require_fixture_folder(arguments.fixture);
}

// The line that gives the command to open the fault in the workbench. Empty if there is no fault after the
// start, or if the workbench could not read the files again.
std::string workbench_hint(const Arguments& arguments, const check::Result& result) {
  const FitOptions& options = arguments.launch.options;
  if (!result.fault || result.fault->iteration == 0 || is_read_once(options.source.location) ||
      is_read_once(arguments.trace))
    return "";
  Words words = words_of(options);
  words.insert(words.end(), {"--open-trace", arguments.trace});
  return "\nTo see it: kstep " + join_words(words) + "\n";
}

}  // namespace

int run_check(const Arguments& arguments) {
  const FitOptions& options = arguments.launch.options;
  const uint64_t restarts = parse_count("--restarts", arguments.check_restarts, 0, 100000);
  if (options.source.location == "-" && arguments.trace == "-") {
    throw InputError("the data and the trace cannot both be standard input. Name a file for one of them.");
  }
  if (options.source.location.ends_with(".jsonl") && !arguments.trace.ends_with(".jsonl"))
    throw InputError("the data comes first and the trace second. Write: kstep check DATA TRACE");
  if (!arguments.fixture.empty()) require_safe_fixture(arguments);
  Terminal terminal;
  Progress& progress = terminal.progress();

  const std::shared_ptr<const Table> table = read_table(options.source, progress);
  std::vector<std::string> notes = table->notes;
  const Dataset data(point_set_of(table), fit_view_for(options, *table, notes, progress), progress);
  add_data_notes(data, notes);
  terminal.print_notes(notes);

  const check::Declared declared{options.covariance, options.reg, options.empty};
  check::Result result = check::check_trace(data, arguments.trace, declared, progress);
  if (!result.fault && restarts > 0) {
    const Device device = open_device(data, options.device, options.precision, progress, result.notes);
    const std::unique_ptr<Backend> backend = device.make_backend();
    FitContext fit_context{data, *backend, progress};
    check::rank_among_restarts(result, restarts, options.seed, fit_context);
    terminal.print_notes({device.takeover()});
  }
  terminal.print_notes(result.notes);
  if (!arguments.fixture.empty()) {
    terminal.print_notes({result.fault ? check::write_fixture(arguments.fixture, result, data, progress)
                                       : "no step fails, so no fixture was written."});
  }
  terminal.print_result(arguments.json ? check::as_json(result, data)
                                       : check::as_text(result, data) + workbench_hint(arguments, result));
  return result.fault ? 1 : 0;
}

}  // namespace kstep::cli
