// What a user should know about the data before trusting a fit of it.
#include "engine/job/data_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/setting.h"
#include "engine/base/text.h"
#include "engine/data/sorting.h"

namespace kstep {
namespace {

// If the rows look like embeddings of unequal lengths: how many times longer the long ones are than the short
// ones. Embeddings have many columns of like spread, each with values on both sides of zero.
std::optional<double> embedding_length_ratio(const Dataset& data) {
  constexpr size_t kFewestColumns = 48;
  constexpr size_t kRowsSeen = 200;
  const std::vector<Feature>& features = data.features();
  const auto straddles_zero = [](const Feature& f) {
    return f.to_file(f.least) < 0 && f.to_file(f.most) > 0;
  };
  const auto [narrowest, widest] = std::ranges::minmax_element(features, {}, &Feature::variance);
  if (data.d() < kFewestColumns || data.n() < 20 || data.view().changes_values() || data.table().generated ||
      data.scale().kind != ScaleKind::none || widest->variance > 100 * narrowest->variance ||
      10 * std::ranges::count_if(features, straddles_zero) < 9 * std::ssize(features))
    return std::nullopt;
  std::vector<double> lengths;
  for (const std::vector<double>& point : data.some_points(kRowsSeen)) {
    double squares = 0;
    for (size_t j = 0; j < data.d(); ++j) squares += std::pow(features[j].to_file(point[j]), 2);
    lengths.push_back(std::sqrt(squares));
  }
  std::ranges::sort(lengths);
  const double ratio = lengths[lengths.size() * 9 / 10] / lengths[lengths.size() / 10];
  return ratio >= 2 && std::isfinite(ratio) ? std::optional(ratio) : std::nullopt;
}

}  // namespace

bool counts_rows(double rows, double range, double variance, double skipped) {
  const double slack = 1e-6 + skipped / rows;
  return rows >= 20 && slack < 0.1 && std::abs(range / (rows - 1) - 1) <= slack &&
         std::abs(12 * variance / (rows * rows - 1) - 1) <= 4 * slack;
}

std::string counter_warning(const std::string& column) {
  return fmt::format("column {} counts the rows, like an ID.", quote(column));
}

std::optional<size_t> dominant_column(const std::vector<double>& variances) {
  std::vector<double> varying = variances;
  std::erase(varying, 0.0);
  sort_values(varying);
  if (varying.size() < 2) return std::nullopt;
  const auto widest = std::ranges::max_element(variances);
  const bool alone = *widest > 0.95 * std::accumulate(variances.begin(), variances.end(), 0.0);
  if (!(alone || *widest > 1000 * lower_median(varying))) return std::nullopt;
  return widest - variances.begin();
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
    notes.push_back(counter_warning(counter->column_name) + " Leave it out with " +
                    mention(Setting::exclude) + ".");
  if (dominant && data.scale().kind == ScaleKind::none) {
    notes.push_back(dominance_warning(data.features()[*dominant].name) +
                    " Standardising gives the columns equal weight.");
  }
  if (const std::optional<double> ratio = embedding_length_ratio(data)) {
    notes.push_back(
        fmt::format("the long rows are {} times as long as the short ones. If they are embeddings, {} "
                    "clusters them by angle.",
                    rounded(*ratio, 2), mention(Setting::unit_rows)));
  }
  if (data.incomplete_count() == 0) return;
  std::vector<size_t> columns = data.columns();
  const auto missing = [&](size_t column) { return data.table().columns[column].missing; };
  std::erase_if(columns, [&](size_t column) { return missing(column) == 0; });
  std::ranges::stable_sort(columns, std::greater(), missing);
  std::vector<std::string> counts;
  for (size_t i = 0; i < std::min<size_t>(columns.size(), 3); ++i) {
    const std::string name = quote(data.table().columns[columns[i]].name);
    // A column's count is that of the whole table, so it is not given for a part.
    counts.push_back(data.view().left_out.empty() ? grouped(missing(columns[i])) + " in " + name
                                                  : "in " + name);
  }
  notes.push_back(fmt::format("skipped {} of {} for missing values ({}{}), starting with row {}.",
                              grouped(data.incomplete_count()),
                              counted(data.n() + data.incomplete_count(), "row"), join(counts, ", "),
                              columns.size() > 3 ? ", …" : "", data.first_incomplete_row()));
}

}  // namespace kstep
