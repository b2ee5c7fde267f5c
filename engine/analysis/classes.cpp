// A text column as known classes, and how well a clustering recovers them.
#include "engine/analysis/classes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/cluster/model.h"
#include "engine/data/survey.h"

namespace kstep {
namespace {

double pairs(uint64_t count) { return static_cast<double>(count) * (static_cast<double>(count) - 1) / 2; }

double pairs_within(const std::vector<uint64_t>& counts) {
  double total = 0;
  for (const uint64_t count : counts) total += pairs(count);
  return total;
}

}  // namespace

bool holds_classes(const Column& column) {
  return !column.levels.empty() && column.levels.size() <= kMaxClusters;
}

void require_classes(const Table& table, size_t column) {
  if (!holds_classes(table.columns[column])) {
    std::vector<std::string> names;
    for (const Column& other : table.columns) {
      if (holds_classes(other)) names.push_back(quote(other.name));
    }
    throw InputError(fmt::format(
        "column {} does not hold classes: that takes text with few distinct values. {}",
        quote(table.columns[column].name),
        names.empty() ? "This data has no such column." : "Choose from: " + join(names, ", ") + "."));
  }
}

std::vector<uint16_t> read_classes(const Dataset& data, size_t column, Progress& progress) {
  const Table& table = data.table();
  require_classes(table, column);
  progress.begin("Reading the classes", table.rows);
  std::vector<uint16_t> classes(data.n());
  slices_of(table).run([&](size_t, size_t begin, size_t end) {
    std::vector<double> levels(end - begin);
    table.read({&column, 1}, begin, levels.size(), levels.data());
    for (size_t i = 0; i < levels.size(); ++i) {
      const std::optional<uint64_t> point = data.point_of(begin + i);
      if (point && !std::isnan(levels[i])) classes[*point] = static_cast<uint16_t>(levels[i] + 1);
    }
    progress.advance(levels.size());
  });
  return classes;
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
