// How one column is distributed in some rows, beside all fitted rows.
#include "engine/explore/distribution.h"

#include <fmt/format.h>

#include <numeric>

#include "engine/base/text.h"
#include "engine/explore/scattered_rows.h"

namespace kstep {
namespace {

constexpr size_t kMostLevelBars = 8;
constexpr double kMostDistributionBins = 32;

std::vector<double> known_values(const ProfileColumn& column, const RowGroup& group, const Table& table) {
  std::vector<double> values = values_at(table, {&column.column, 1}, group.sample);
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

// digits × 10^power, rounded as a reader of the same decimal rounds it, so that a value on an edge is found
// there. It is infinite where it overflows.
double decimal(double digits, int power) {
  return to_number(fmt::format("{:.0f}e{}", digits, power)).value_or(std::copysign(INFINITY, digits));
}

int power_of(double value) { return static_cast<int>(std::floor(std::log10(value))); }

// The levels that are commonest in either group, and one more bar for the others.
void add_levels(Distribution& distribution, const ProfileColumn& column, const std::vector<double>& part) {
  const std::vector<double>& all = column.level_shares;
  std::vector<size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t level) {
    return std::max(all[level], part.empty() ? 0 : part[level]);
  });
  const size_t named = order.size() > kMostLevelBars ? kMostLevelBars - 1 : order.size();
  for (size_t i = 0; i < named; ++i) distribution.levels.push_back(column.levels[order[i]]);
  if (named < order.size()) distribution.levels.push_back(grouped(order.size() - named) + " others");
  distribution.all.resize(distribution.levels.size());
  distribution.part.resize(part.empty() ? 0 : distribution.levels.size());
  for (size_t i = 0; i < order.size(); ++i) {
    distribution.all[std::min(i, named)] += all[order[i]];
    if (!part.empty()) distribution.part[std::min(i, named)] += part[order[i]];
  }
}

// Bins of one round width. Whole numbers that have a bin each lie in its middle.
std::vector<double> even_edges(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  const double least_width = most / kMostDistributionBins - least / kMostDistributionBins;
  const bool whole = std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
  const double size = std::max(std::abs(least), std::abs(most));
  std::vector<double> edges;
  if (whole && least_width <= 1 && size < 1e15) {
    for (double edge = least - 0.5; edge < most + 1; ++edge) edges.push_back(edge);
    return edges;
  }
  if (least_width <= size * 1e-15 || least_width < 1e-300) {  // too narrow to be cut
    const double margin = std::max(size * 1e-6, 1e-300);
    return {least - margin, most + margin};
  }
  const int power = power_of(least_width);
  double digit = 10;
  for (const double smaller : {5, 2, 1}) {
    if (decimal(smaller, power) >= least_width) digit = smaller;
  }
  for (double step = std::floor(least / decimal(digit, power)); edges.empty() || edges.back() <= most; ++step)
    edges.push_back(decimal(step * digit, power));
  return edges;
}

// Round edges whose ratios are about equal, from the least positive value on. Zeros get a bin of their own.
std::vector<double> logarithmic_edges(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  double least_positive = most;
  for (const double value : values) {
    if (value > 0) least_positive = std::min(least_positive, value);
  }
  const int decades = power_of(most) - power_of(least_positive) + 1;
  const std::vector<double> digits = decades <= 3    ? std::vector<double>{10, 15, 20, 30, 50, 70}
                                     : decades <= 10 ? std::vector<double>{10, 20, 50}
                                                     : std::vector<double>{10};
  std::vector<double> edges;
  for (int power = power_of(least_positive) - 2; edges.empty() || edges.back() <= most;
       power += 1 + decades / 32) {
    for (const double digit : digits) {
      if (decimal(digit, power) <= least_positive) edges.clear();
      if (edges.empty() || edges.back() <= most) edges.push_back(decimal(digit, power));
    }
  }
  if (least == 0) edges.insert(edges.begin(), 0);
  return edges;
}

// Whether the 90th percentile is positive, and below a twentieth of `most`.
bool is_skewed(std::vector<double> all, double most) {
  const auto percentile_90 = all.begin() + static_cast<ptrdiff_t>(all.size() * 9 / 10);
  std::ranges::nth_element(all, percentile_90);
  return *percentile_90 > 0 && *percentile_90 < most / 20;
}

std::vector<double> bin_shares(const std::vector<double>& values, const std::vector<double>& edges) {
  if (values.empty()) return {};
  std::vector<double> shares(edges.size() - 1);
  for (const double value : values)
    ++shares[std::upper_bound(edges.begin() + 1, edges.end() - 1, value) - (edges.begin() + 1)];
  for (double& share : shares) share /= static_cast<double>(values.size());
  return shares;
}

}  // namespace

Distribution distribution_of(const ProfileColumn& column, const RowGroup& all, const RowGroup& part,
                             const Table& table) {
  Distribution distribution{column.name};
  const std::vector<double> part_values = known_values(column, part, table);
  if (!column.levels.empty()) {
    add_levels(distribution, column, column.shares_in(part_values));
    return distribution;
  }
  const std::vector<double> all_values = known_values(column, all, table);
  std::vector<double> both = all_values;
  both.insert(both.end(), part_values.begin(), part_values.end());
  const auto [least, most] = std::ranges::minmax(both);
  distribution.logarithmic = least >= 0 && is_skewed(all_values, most);
  distribution.edges = distribution.logarithmic ? logarithmic_edges(both) : even_edges(both);
  distribution.all = bin_shares(all_values, distribution.edges);
  distribution.part = bin_shares(part_values, distribution.edges);
  return distribution;
}

}  // namespace kstep
