// Turns the options about rows and columns into a fit view.
#include "engine/job/view_options.h"

#include <fmt/format.h>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/column_choice.h"

namespace kstep {

std::vector<size_t> chosen_columns(const FitOptions& options, const Table& table,
                                   std::vector<std::string>& notes) {
  std::vector<size_t> columns = choose_columns(table, options.columns, notes, options.excluded);
  if (options.truth.empty()) return columns;
  const size_t truth = find_column(table, options.truth);
  if (options.columns.empty()) std::erase(columns, truth);
  if (columns.empty()) {
    throw InputError(
        fmt::format("column {} is the truth, which leaves none to fit. Change {}, or name it in {}.",
                    quote(table.columns[truth].name), mention(Setting::truth), mention(Setting::columns)));
  }
  return columns;
}

std::vector<TransformKind> chosen_transforms(const FitOptions& options, const Table& table,
                                             const std::vector<size_t>& columns,
                                             std::vector<std::string>& notes) {
  std::vector<TransformKind> kinds(columns.size());
  for (const Transform& transform : options.transforms) {
    if (transform.column == Transform::kEveryColumn) {
      std::ranges::fill(kinds, transform.kind);
      continue;
    }
    const size_t column = find_column(table, transform.column);
    if (const auto fitted = std::ranges::find(columns, column); fitted != columns.end()) {
      kinds[static_cast<size_t>(fitted - columns.begin())] = transform.kind;
    } else {
      notes.push_back(fmt::format("column {} is not fitted, so its transform has no effect.",
                                  quote(table.columns[column].name)));
    }
  }
  if (std::ranges::count(kinds, TransformKind::none) == std::ssize(kinds)) kinds.clear();
  return kinds;
}

RowSet rows_left_out(const FitOptions& options, const Table& table, Progress& progress) {
  if (options.where.empty() && options.left_out.empty()) return {};
  const RowSet kept = rows_where(table, options.where, progress) - options.left_out;
  require_rows_left(1, kept.size(), options);
  return RowSet::range(0, table.rows) - kept;
}

FitView fit_view_for(const FitOptions& options, const Table& table, std::vector<std::string>& notes,
                     Progress& progress) {
  const std::vector<size_t> columns = chosen_columns(options, table, notes);
  return {.columns = columns,
          .scale = {options.scale.value_or(ScaleKind::none)},
          .left_out = rows_left_out(options, table, progress),
          .transforms = chosen_transforms(options, table, columns, notes),
          .unit_rows = options.unit_rows};
}

void require_rows_left(size_t k, uint64_t left, const FitOptions& options) {
  if (left >= k || (options.where.empty() && options.left_out.empty())) return;
  std::vector<std::string> causes;
  causes.reserve(options.where.size() + 1);
  for (const Condition& condition : options.where)
    causes.push_back(mention(Setting::where, quote(text_of(condition))));
  if (!options.left_out.empty()) causes.emplace_back("the selection");
  const std::string cause = listed(causes) + (causes.size() == 1 ? " leaves" : " leave");
  const char* remedy = options.where.empty() ? "Keep more rows" : "Loosen the condition";
  if (left == 0) throw InputError(fmt::format("{} no row to fit. {}.", cause, remedy));
  throw InputError(fmt::format("{} only {} to fit, and k is {}. {}, or choose a k of at most {}.", cause,
                               counted(left, "row"), k, remedy, left));
}

}  // namespace kstep
