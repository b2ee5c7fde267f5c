// Keeps a dense pass's cache of labels and its sums in step.
#pragma once

#include <utility>

#include "engine/backends/cpu/points.h"
#include "engine/backends/float32/exact_sums.h"
#include "engine/backends/float32/formulas.h"

namespace kstep::cpu {

// A point whose label differs from the cached one is subtracted from its old cluster's sums and added to the
// new one's. Each thread needs its own, with its own sums.
class LabelUpdater {
 public:
  LabelUpdater(const Points& points, std::vector<uint16_t>& cache, ExactSums& sums)
      : d_(points.view().d), quanta_per_unit_(points.quanta_per_unit()), cache_(cache), sums_(sums) {}

  uint16_t label_at(size_t position) const { return cache_[position]; }

  // The point's coordinates lie at intervals of `stride`.
  void relabel(size_t position, size_t to, const float* point, size_t stride) {
    if (cache_[position] == to) return;
    const size_t from = std::exchange(cache_[position], static_cast<uint16_t>(to));
    ++sums_.changed;
    ++sums_.counts[to];
    if (from != kUnlabelled) --sums_.counts[from];
    for (size_t j = 0; j < d_; ++j) {
      const Fixed value = to_fixed(point[j * stride] * quanta_per_unit_[j]);
      sums_.sums[to * d_ + j] += value;
      if (from != kUnlabelled) sums_.sums[from * d_ + j] -= value;
    }
  }

 private:
  size_t d_;
  const float* quanta_per_unit_;
  std::vector<uint16_t>& cache_;
  ExactSums& sums_;
};

}  // namespace kstep::cpu
