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
};

// Turns exact sums into means and inertias. It keeps its scratch memory from one iteration to the next,
// because for a large model fresh memory costs more than the arithmetic.
//
// The inertia needs no pass of its own: it follows from the dataset's exact sum of squares, less a term for
// each cluster. In floating point that difference would cancel; in integers it is exact.
class SumsFinisher {
 public:
  // `squares` are those of Dataset::squares. Both arguments must outlive this.
  SumsFinisher(const Dataset& data, std::span<const WideInteger> squares) : data_(data), squares_(squares) {}

  // `centroids` are the means of the model that gave the sums. Their memory becomes that of the new means.
  Sums finish(const ExactSums& exact, std::vector<double> centroids);

 private:
  const Dataset& data_;
  std::span<const WideInteger> squares_;
  std::vector<double> shifts_;  // for each column and cluster, count × (mean - centroid)²
};

}  // namespace kstep
