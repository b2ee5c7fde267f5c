// kstep info: says what a file holds and how it is read.
#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "engine/base/errors.h"
#include "engine/formats/column_choice.h"
#include "engine/job/data_notes.h"
#include "engine/job/job.h"
#include "engine/job/view_options.h"
#include "engine/results/report.h"

namespace kstep::cli {

int run_info(const Arguments& arguments) {
  const FitOptions& options = arguments.launch.options;
  Terminal terminal;

  const std::shared_ptr<const Table> table = read_table(options.source, terminal.progress());
  TableReport report{.table = *table,
                     .spreads = survey_each_column(*table, terminal.progress()),
                     .data = nullptr,
                     .notes = table->notes};
  std::optional<Dataset> data;
  try {
    data.emplace(point_set_of(table), fit_view_for(options, *table, report.notes, terminal.progress()),
                 terminal.progress());
    report.data = &*data;
    add_data_notes(*data, report.notes);
  } catch (const InputError& error) {
    // Data that cannot be fitted is reported in a note, since explaining that is what `info` is for. A column
    // name that does not exist is a mistake in the command, and still throws.
    for (const auto& names : {options.columns, options.excluded}) {
      for (const std::string& name : names) find_column(*table, name);
    }
    if (!options.truth.empty()) find_column(*table, options.truth);
    for (const Condition& condition : options.where) find_column(*table, condition.column);
    for (const Transform& transform : options.transforms) {
      if (transform.column != Transform::kEveryColumn) find_column(*table, transform.column);
    }
    report.notes.push_back("a fit would stop here: " + error.message());
  }

  terminal.print_result(arguments.json ? as_json(report) : as_text(report));
  return 0;
}

}  // namespace kstep::cli
