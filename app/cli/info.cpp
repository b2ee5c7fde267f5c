// kstep info: says what a file holds and how it is read.
#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "app/workspace/job.h"
#include "engine/base/errors.h"
#include "engine/base/parallel.h"
#include "engine/results/report.h"

namespace kstep::cli {

int run_info(const Arguments& arguments) {
  const Recipe& recipe = arguments.launch.recipe;
  Terminal terminal;
  limit_threads(recipe.threads);
  const std::shared_ptr<const Table> table = read_table(recipe.source, terminal.progress());
  TableReport report{*table, survey_each_column(*table, terminal.progress()), nullptr, table->notes};
  std::optional<Dataset> data;
  try {
    data.emplace(table, choose_columns(*table, recipe.columns, report.notes, recipe.excluded),
                 Scale{recipe.scale.value_or(ScaleKind::none)}, terminal.progress());
    report.data = &*data;
    add_data_notes(*data, report.notes);
  } catch (const InputError& error) {
    // A file that cannot be fitted as it stands is just what this is for, unless the fault is in the options.
    for (const auto& names : {recipe.columns, recipe.excluded}) {
      for (const std::string& name : names) find_column(*table, name);
    }
    report.notes.push_back(std::string("a fit would stop here: ") + error.what());
  }
  terminal.print_result(arguments.json ? as_json(report) : as_text(report));
  return 0;
}

}  // namespace kstep::cli
