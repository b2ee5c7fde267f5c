// Shares light work on a model's means among the threads.
#pragma once

#include <algorithm>

#include "engine/base/parallel.h"

namespace kstep {

// Slices of k clusters, for a loop that takes a few instructions for each of their d values. On one thread,
// such loops take longer than a GPU's whole pass if the model is large. A small model is a single slice.
inline Slices cluster_slices(size_t k, size_t d) {
  constexpr size_t kLeastValues = 8192;
  return {k, std::max<size_t>(1, kLeastValues / d), 32};
}

}  // namespace kstep
