// The counts and coordinate sums of a k-means pass. They are integers, so they have the same bits on any
// device and in any order of addition.
#pragma once

#include "engine/cluster/backend.h"
#include "engine/data/dataset.h"

namespace kstep {

struct ExactSums {
  ExactSums() = default;
  ExactSums(size_t k, size_t d) : counts(k), sums(k * d) {}

  std::vector<int64_t> counts;  // k; signed, because a dense pass returns differences
  std::vector<Fixed> sums;      // k × d, in quanta (see fixed_point.h)
  uint64_t changed = 0;

  void add(const ExactSums& other);

  // Turns them into means and inertias.
  //
  // The inertia needs no pass of its own: it follows from the dataset's exact sum of squares, less a term for
  // each cluster. In floating point that difference would cancel; in integers it is exact.
  Sums finish(const Model& centroids, const Dataset& data) const;
};

}  // namespace kstep
