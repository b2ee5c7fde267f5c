// Files with a line for each row: labels and scaled data. A path that ends in .npy gets an array; any other,
// CSV.
#pragma once

#include <string>

#include "engine/cluster/backend.h"
#include "engine/data/dataset.h"

namespace kstep {

// A line for each of the file's rows, with no cluster (or -1) for a skipped one.
void write_labels(const std::string& path, const Labels& labels, const Dataset& data, Progress& progress);

// The rows that are fitted, in scaled units.
void write_scaled(const std::string& path, const Dataset& data, Progress& progress);

}  // namespace kstep
