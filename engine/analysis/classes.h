// A text column as known classes, and how well a clustering recovers them.
#pragma once

#include <span>

#include "engine/base/progress.h"
#include "engine/data/dataset.h"

namespace kstep {

bool holds_classes(const Column& column);
// Throws unless the column does, and names those that do.
void require_classes(const Table& table, size_t column);

// For each point: its class plus one, or 0 where the column is blank. Throws if it does not hold classes.
std::vector<uint16_t> read_classes(const Dataset& data, size_t column, Progress& progress);

// Hubert and Arabie's index over the points that have a class: 1 for the same partition, about 0 for chance.
double adjusted_rand_index(std::span<const uint16_t> classes, std::span<const uint16_t> clusters);

}  // namespace kstep
