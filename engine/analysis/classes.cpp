// A column of text or of whole numbers as known classes, and how well a clustering recovers them.
#include "engine/analysis/classes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <set>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/cluster/model.h"
#include "engine/data/planes/unfitted_column.h"
#include "engine/data/survey.h"

namespace kstep {
namespace {

double pairs(uint64_t count) { return static_cast<double>(count) * (static_cast<double>(count) - 1) / 2; }

double pairs_within(const std::vector<uint64_t>& counts) {
  double total = 0;
  for (const uint64_t count : counts) total += pairs(count);
  return total;
}

bool is_whole_or_missing(double value) { return std::isnan(value) || value == std::floor(value); }

// Calls visit(first, values) for pieces of a column, on many threads.
template <typename Visit>
void for_each_piece(const Table& table, size_t column, Progress& progress, const Visit& visit) {
  slices_of(table).run([&](size_t, size_t begin, size_t end) {
    std::vector<double> values(end - begin);
    table.read({&column, 1}, begin, values.size(), values.data());
    visit(begin, values);
    progress.advance(values.size());
  });
}

// In ascending order. Throws unless they are whole numbers, and few enough.
std::vector<double> distinct_numbers(const Table& table, size_t column, Progress& progress) {
  std::set<double> all;
  std::mutex mutex;
  for_each_piece(table, column, progress, [&](uint64_t, const std::vector<double>& values) {
    std::set<double> seen;
    for (size_t i = 0; i < values.size() && seen.size() <= kMaxClusters; ++i) {
      if (!std::isnan(values[i])) seen.insert(values[i] + 0.0);  // which turns −0 into 0
    }
    const std::lock_guard lock(mutex);
    if (all.size() <= kMaxClusters) all.merge(seen);
  });
  const std::string refusal =
      fmt::format("column {} does not hold classes", quote(table.columns[column].name));
  if (all.size() > kMaxClusters) {
    throw InputError(fmt::format("{}: it has more than {} different values. Choose another column.", refusal,
                                 grouped(kMaxClusters)));
  }
  if (const auto fraction = std::ranges::find_if_not(all, is_whole_or_missing); fraction != all.end()) {
    throw InputError(
        fmt::format("{}: it has the value {}, which is not a whole number. Choose another column.", refusal,
                    shortest(*fraction)));
  }
  return {all.begin(), all.end()};
}

}  // namespace

bool holds_classes(const Table& table, size_t column) {
  constexpr uint64_t kRowsSeen = 64;
  const Column& it = table.columns[column];
  if (!it.levels.empty()) return it.levels.size() <= kMaxClusters;
  if (it.kind != ColumnKind::number || !it.fault.empty()) return false;
  std::vector<double> values(std::min(table.rows, kRowsSeen));
  table.read({&column, 1}, 0, values.size(), values.data());
  return std::ranges::all_of(values, is_whole_or_missing);
}

void require_classes(const Table& table, size_t column) {
  if (holds_classes(table, column)) return;
  const Column& it = table.columns[column];
  if (it.kind == ColumnKind::number && !it.fault.empty()) throw InputError(it.fault);
  std::vector<std::string> names;
  for (size_t other = 0; other < table.columns.size(); ++other) {
    if (holds_classes(table, other)) names.push_back(quote(table.columns[other].name));
  }
  throw InputError(fmt::format(
      "column {} does not hold classes: that takes text or whole numbers, with few distinct values. {}",
      quote(it.name),
      names.empty() ? "This data has no such column." : "Choose from: " + listed(names) + "."));
}

KnownClasses read_classes(const Dataset& data, size_t column, Progress& progress) {
  const Table& table = data.table();
  require_classes(table, column);
  const std::vector<std::string>& levels = table.columns[column].levels;
  progress.begin("Reading the classes", table.rows * (levels.empty() ? 2 : 1));
  KnownClasses classes{{}, std::vector<uint16_t>(data.n())};
  std::vector<double> numbers;
  if (levels.empty()) numbers = distinct_numbers(table, column, progress);
  for (const double number : numbers) classes.names.push_back(fmt::format("{:.0f}", number));
  std::vector<size_t> place_of_level(levels.size());
  for (const size_t level : sorted_levels(levels)) {
    place_of_level[level] = classes.names.size();
    classes.names.push_back(levels[level]);
  }
  const auto place_of = [&](double value) {
    if (!levels.empty()) return place_of_level[static_cast<size_t>(value)];
    return static_cast<size_t>(std::ranges::lower_bound(numbers, value) - numbers.begin());
  };
  for_each_piece(table, column, progress, [&](uint64_t first, const std::vector<double>& values) {
    uint64_t point = first - data.skipped_rows().count_before(first);
    for (size_t i = 0; i < values.size(); ++i) {
      if (data.skipped_rows().contains(first + i)) continue;
      classes.of_points[point++] = std::isnan(values[i]) ? 0 : static_cast<uint16_t>(place_of(values[i]) + 1);
    }
  });
  return classes;
}

Contingency contingency_of(const std::vector<std::string>& names, std::span<const uint16_t> classes,
                           std::span<const uint16_t> clusters, size_t k) {
  std::vector<uint64_t> cells((names.size() + 1) * k);  // by class, starting with the blank one
  for (size_t i = 0; i < classes.size(); ++i) ++cells[classes[i] * k + clusters[i]];
  Contingency contingency{{}, std::vector<std::vector<uint64_t>>(k)};
  for (size_t place = 0; place < names.size(); ++place) {
    const std::span<const uint64_t> of_class(&cells[(place + 1) * k], k);
    if (std::ranges::max(of_class) == 0) continue;
    contingency.classes.push_back(names[place]);
    for (size_t c = 0; c < k; ++c) contingency.counts[c].push_back(of_class[c]);
  }
  return contingency;
}

double adjusted_rand_index(std::span<const uint16_t> classes, std::span<const uint16_t> clusters) {
  std::vector<uint64_t> class_sizes(*std::max_element(classes.begin(), classes.end()) + 1);
  std::vector<uint64_t> cluster_sizes(*std::max_element(clusters.begin(), clusters.end()) + 1);
  std::vector<uint64_t> cells(class_sizes.size() * cluster_sizes.size());
  uint64_t known = 0;
  for (size_t i = 0; i < classes.size(); ++i) {
    if (classes[i] == 0) continue;
    ++known;
    ++class_sizes[classes[i]];
    ++cluster_sizes[clusters[i]];
    ++cells[classes[i] * cluster_sizes.size() + clusters[i]];
  }
  const double by_class = pairs_within(class_sizes);
  const double by_cluster = pairs_within(cluster_sizes);
  const double chance = known < 2 ? 0 : by_class * (by_cluster / pairs(known));
  const double most = (by_class + by_cluster) / 2;
  return most == chance ? 1 : (pairs_within(cells) - chance) / (most - chance);
}

}  // namespace kstep
