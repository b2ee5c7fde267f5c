// What a k-means pass finds, as integers: the same bits in whatever order, and on whatever device, it was
// added.
#pragma once

#include "engine/cluster/backend.h"
#include "engine/data/dataset.h"

namespace kstep {

struct ExactSums {
  ExactSums() = default;
  ExactSums(size_t k, size_t d) : counts(k), sums(k * d) {}

  std::vector<int64_t> counts;  // signed, because a pass may return differences
  std::vector<Fixed> sums;      // k × d
  uint64_t changed = 0;

  void add(const ExactSums& other);

  // The inertia needs no pass of its own: it follows from the dataset's exact sum of squares, less a term for
  // each cluster. In floating point that difference would cancel; in integers it is exact.
  Sums finish(const Model& centres, const Dataset& data) const;
};

}  // namespace kstep
