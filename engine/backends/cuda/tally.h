// Where k-means kernels add up their exact sums.
//
// A 128-bit value is added as three signed digits of base 2^32, each to its own 64-bit cell, so no carry has
// to pass between atomic adds. Warps spread over several copies, to keep off one another's cells.
#pragma once

#include "engine/data/fixed_point.h"

namespace kstep::cuda {

struct Tally {
  static constexpr uint32_t kDigits = 3;
  static constexpr uint32_t kMostCopies = 32;
  static constexpr size_t kChanged = 0;     // the cell that counts changed rows
  static constexpr size_t kOpenLeaves = 1;  // and, in the first copy, the leaves that a pass has to open

  unsigned long long* cells = nullptr;
  uint32_t k = 0;
  uint32_t d = 0;
  uint32_t copies = 1;

  // A copy holds those two cells, then for each cluster its count and its d sums.
  KSTEP_HD size_t cluster_at(uint32_t c) const { return 2 + size_t{c} * (1 + kDigits * d); }
  KSTEP_HD size_t sum_at(uint32_t c, uint32_t j) const { return cluster_at(c) + 1 + kDigits * j; }
  KSTEP_HD size_t copy_size() const { return cluster_at(k); }

#ifdef __CUDACC__
  __device__ Tally copy_for(size_t warp) const { return {cells + warp % copies * copy_size(), k, d}; }
  __device__ void add_changed(uint32_t rows) const { add(kChanged, rows); }
  __device__ void add_count(uint32_t c, long long rows) const { add(cluster_at(c), rows); }

  __device__ void add_sum(uint32_t c, uint32_t j, Fixed value) const {
    const auto low = static_cast<int32_t>(value);
    value = (value - low) >> 32;
    const auto middle = static_cast<int32_t>(value);
    add(sum_at(c, j), low);
    add(sum_at(c, j) + 1, middle);
    add(sum_at(c, j) + 2, static_cast<long long>((value - middle) >> 32));
  }

  __device__ void add(size_t cell, long long amount) const {
    if (amount != 0) atomicAdd(cells + cell, static_cast<unsigned long long>(amount));
  }
#endif
};

}  // namespace kstep::cuda
