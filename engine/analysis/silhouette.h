// The silhouette: how much nearer a point is to its own cluster than to the next, from -1 to 1.
#pragma once

#include <optional>

#include "engine/base/progress.h"
#include "engine/cluster/model.h"
#include "engine/data/dataset.h"

namespace kstep {

// How many points it is measured on: all of a small dataset, and otherwise a fixed sample, since the cost is
// quadratic.
size_t silhouette_rows(const Dataset& data);

// The mean over those points. Undefined unless they fall into at least two clusters, and fewer than one each.
std::optional<double> silhouette(const Model& model, const Dataset& data, Progress& progress);

}  // namespace kstep
