// What a user should know about the data before trusting a fit of it.
#include "engine/job/data_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/setting.h"
#include "engine/base/text.h"

namespace kstep {

bool counts_rows(double rows, double range, double variance, double skipped) {
  const double slack = 1e-6 + skipped / rows;
  return rows >= 20 && slack < 0.1 && std::abs(range / (rows - 1) - 1) <= slack &&
         std::abs(12 * variance / (rows * rows - 1) - 1) <= 4 * slack;
}

std::string counter_warning(const std::string& column) {
  return fmt::format("column {} counts the rows, like an ID.", quote(column));
}

std::string dominance_warning(const std::string& column) {
  return fmt::format("column {} varies far more than others do, so it dominates the distances.",
                     quote(column));
}

void add_data_notes(const Dataset& data, std::vector<std::string>& notes) {
  std::vector<double> variances;
  for (const Feature& feature : data.features()) variances.push_back(feature.variance);
  const std::optional<size_t> dominant = dominant_column(variances);
  const auto counter = std::ranges::find_if(data.features(), [&](const Feature& f) {
    return counts_rows(static_cast<double>(data.table().rows),
                       f.step * (static_cast<double>(f.most) - f.least), f.step * f.step * f.variance,
                       static_cast<double>(data.skipped_rows().size()));
  });
  if (data.d() > 1 && counter != data.features().end())
    notes.push_back(counter_warning(counter->name) + " Leave it out with " + mention(Setting::exclude) + ".");
  if (dominant && data.scale().kind == ScaleKind::none) {
    notes.push_back(dominance_warning(data.features()[*dominant].name) +
                    " Standardising gives the columns equal weight.");
  }
  if (data.incomplete_count() == 0) return;
  std::vector<size_t> columns = data.columns();
  const auto missing = [&](size_t column) { return data.table().columns[column].missing; };
  std::erase_if(columns, [&](size_t column) { return missing(column) == 0; });
  std::ranges::stable_sort(columns, std::greater(), missing);
  std::vector<std::string> counts;
  for (size_t i = 0; i < std::min<size_t>(columns.size(), 3); ++i) {
    counts.push_back(
        fmt::format("{} in {}", grouped(missing(columns[i])), quote(data.table().columns[columns[i]].name)));
  }
  notes.push_back(fmt::format("skipped {} of {} for missing values ({}{}), starting with row {}.",
                              grouped(data.incomplete_count()), counted(data.point_set()->size(), "row"),
                              join(counts, ", "), columns.size() > 3 ? ", …" : "",
                              data.first_incomplete_row()));
}

}  // namespace kstep
