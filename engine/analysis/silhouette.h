// The silhouette: how much nearer a point is to its own cluster than to the next, from -1 to 1.
#pragma once

#include <optional>
#include <span>

#include "engine/base/progress.h"
#include "engine/data/dataset.h"

namespace kstep {

// About how many points it is measured on: all of a small dataset, and otherwise a sample, since the cost is
// quadratic. The sample takes from every cluster, however small, and is weighted to match.
size_t silhouette_rows(const Dataset& data);

// The mean over all points, given each one's cluster. Undefined unless there are at least two clusters, and
// fewer than one for each point.
std::optional<double> silhouette(std::span<const uint16_t> labels, const Dataset& data, Progress& progress);

}  // namespace kstep
