// Giving names to the clusters of a run.
#pragma once

#include "app/document/run.h"

namespace kstep {

constexpr size_t kLongestClusterName = 60;  // in characters

// Whether it is one line of UTF-8 that is neither empty nor too long.
bool is_cluster_name(std::string_view text);

// Puts a copy of the open run in its place, in which the cluster with this id has the name. Blanks around the
// name are dropped, and an empty one takes the name away. Throws if it is unfit.
RunSelection with_cluster_name(RunSelection selection, size_t id, std::string_view name);

}  // namespace kstep
