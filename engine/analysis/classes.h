// A column of text or of whole numbers as known classes, and how well a clustering recovers them.
#pragma once

#include <span>

#include "engine/base/progress.h"
#include "engine/data/dataset.h"

namespace kstep {

// A quick test, for filling a list. It sees only the first rows of a column of numbers, so `read_classes` may
// still refuse that.
bool holds_classes(const Table& table, size_t column);
// Throws unless the column passes that test, and names those that do.
void require_classes(const Table& table, size_t column);

struct KnownClasses {
  // Of all the table's rows, so that a class keeps its place whichever rows are fitted. Numbers come first,
  // by value, and then text.
  std::vector<std::string> names;
  // For each point: its class's place in `names` plus one, or 0 where the column is blank.
  std::vector<uint16_t> of_points;
};

// Throws if the column does not hold classes.
KnownClasses read_classes(const Dataset& data, size_t column, Progress& progress);

// How many points of each class lie in each cluster.
struct Contingency {
  std::vector<std::string> classes;           // those that some point has, in their order
  std::vector<std::vector<uint64_t>> counts;  // by the cluster's index, and then by class
};

// `names` and `classes` are as in KnownClasses. `clusters` has an index below `k` for each point.
Contingency contingency_of(const std::vector<std::string>& names, std::span<const uint16_t> classes,
                           std::span<const uint16_t> clusters, size_t k);

// Hubert and Arabie's index over the points that have a class: 1 for the same partition, about 0 for chance.
double adjusted_rand_index(std::span<const uint16_t> classes, std::span<const uint16_t> clusters);

}  // namespace kstep
