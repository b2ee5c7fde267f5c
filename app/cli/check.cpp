// kstep check: verifies another program's trace.
#include "engine/check/check.h"

#include <filesystem>

#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "app/workspace/job.h"
#include "engine/base/errors.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"

namespace kstep::cli {

namespace {

bool is_read_once(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdin" || std::filesystem::is_fifo(path, ignored);
}

// Nothing if there is no fault after the start, or if the window could not read the files again.
std::string way_to_see(const Arguments& arguments, const check::Result& result) {
  const Recipe& recipe = arguments.launch.recipe;
  if (!result.fault || result.fault->iteration == 0 || is_read_once(recipe.source.location) ||
      is_read_once(arguments.trace))
    return "";
  Command words = words_of(recipe);
  words.insert(words.end(), {"--open-trace", arguments.trace});
  return "\nTo see it: kstep " + command_text(words) + "\n";
}

}  // namespace

int run_check(const Arguments& arguments) {
  const Recipe& recipe = arguments.launch.recipe;
  const uint64_t restarts = parse_count("--restarts", arguments.check_restarts, 0, 100000);
  if (recipe.source.location == "-" && arguments.trace == "-") {
    throw InputError("the data and the trace cannot both be standard input. Name a file for one of them.");
  }
  if (recipe.source.location.ends_with(".jsonl") && !arguments.trace.ends_with(".jsonl"))
    throw InputError("the data comes first and the trace second. Write: kstep check DATA TRACE");
  if (!arguments.fixture.empty()) check::require_fixture_folder(arguments.fixture);
  Terminal terminal;
  Progress& progress = terminal.progress();
  limit_threads(recipe.threads);
  const std::shared_ptr<const Table> table = read_table(recipe.source, progress);
  std::vector<std::string> notes = table->notes;
  const Dataset data(table, choose_columns(*table, recipe.columns, notes, recipe.excluded),
                     Scale{recipe.scale.value_or(ScaleKind::none)}, progress);
  add_data_notes(data, notes);
  terminal.print_notes(notes);

  const check::Declared declared{recipe.covariance, recipe.reg, recipe.empty};
  check::Result result = check::check_trace(data, arguments.trace, declared, progress);
  if (!result.fault && restarts > 0) {
    const Device device = open_device(data, recipe.device, progress, result.notes);
    const std::unique_ptr<Backend> backend = device.make_backend();
    Fitter fitter{data, *backend, progress};
    check::rank_among_restarts(result, restarts, recipe.seed, fitter);
    terminal.print_notes({device.takeover()});
  }
  terminal.print_notes(result.notes);
  if (!arguments.fixture.empty()) {
    terminal.print_notes({result.fault ? check::write_fixture(arguments.fixture, result, data, progress)
                                       : "no step fails, so no fixture was written."});
  }
  terminal.print_result(arguments.json ? check::as_json(result, data)
                                       : check::as_text(result, data) + way_to_see(arguments, result));
  return result.fault ? 1 : 0;
}

}  // namespace kstep::cli
