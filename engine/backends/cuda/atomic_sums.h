// The counts and exact coordinate sums of a k-means pass, in GPU memory, where kernels add to them
// atomically.
//
// There is no 128-bit atomic add. So a value is split into three signed digits of base 2^32, and each digit
// is added to a 64-bit cell of its own, which has room for all the carries. The pass's last
// kernel puts the digits together. A value that is small enough for all the points to fit one cell goes whole
// into the low digit's. To reduce contention, there are several replicas of all cells, and each warp adds to
// one of them.
//
//   cells    | replica 0 | replica 1 | ...
//   replica  | changed | boundary leaves | cluster 0 | ... | cluster k - 1 |
//   cluster  | count | low digits of all columns | middle digits | high digits |
#pragma once

#include "engine/data/fixed_point.h"

namespace kstep::cuda {

struct AtomicSums {
  static constexpr uint32_t kDigits = 3;
  static constexpr uint32_t kMaxReplicas = 32;

  unsigned long long* cells = nullptr;
  uint32_t k = 0;
  uint32_t d = 0;
  uint32_t replicas = 1;
  float largest_whole = 0;  // in quanta: 2^62 over the number of points

  // Indices within a replica.
  static constexpr size_t kChangedAt = 0;         // counts the points whose label changed
  static constexpr size_t kBoundaryLeavesAt = 1;  // the length of kmeans/tiles.cu's list; replica 0 only
  KSTEP_HD size_t cluster_at(uint32_t c) const { return 2 + size_t{c} * (1 + kDigits * d); }
  KSTEP_HD size_t sum_at(uint32_t c, uint32_t j, uint32_t digit) const {
    return cluster_at(c) + 1 + digit * d + j;
  }
  KSTEP_HD size_t replica_size() const { return cluster_at(k); }

#ifdef __CUDACC__
  // The replica that a warp or a thread block with this index adds to.
  __device__ AtomicSums replica_for(size_t index) const {
    return {cells + index % replicas * replica_size(), k, d, 1, largest_whole};
  }
  __device__ void add_changed(uint32_t points) const { add(kChangedAt, points); }
  __device__ void add_count(uint32_t c, long long points) const { add(cluster_at(c), points); }

  __device__ void add_sum(uint32_t c, uint32_t j, Fixed value) const {
    const auto low = static_cast<int32_t>(value);
    value = (value - low) >> 32;
    const auto middle = static_cast<int32_t>(value);
    add(sum_at(c, j, 0), low);
    add(sum_at(c, j, 1), middle);
    add(sum_at(c, j, 2), static_cast<long long>((value - middle) >> 32));
  }

  __device__ void add(size_t cell, long long amount) const {
    if (amount != 0) atomicAdd(cells + cell, static_cast<unsigned long long>(amount));
  }
#endif
};

// The totals of all replicas, in host memory that the GPU writes. Nearly every sum fits 64 bits, which halves
// what has to cross the bus. Any other has kIsWide in its place, and is in `wide_sums`.
struct ExactTotals {
  static constexpr int64_t kIsWide = INT64_MIN;

  // Lays the arrays out in `memory`, which has bytes_for(k, d).
  ExactTotals(void* memory, size_t k, size_t d)
      : wide_sums(static_cast<Fixed*>(memory)),
        sums(reinterpret_cast<int64_t*>(wide_sums + k * d)),
        counts(sums + k * d),
        changed(counts + k) {}
  static size_t bytes_for(size_t k, size_t d) {
    return k * d * sizeof(Fixed) + (k * d + k + 1) * sizeof(int64_t);
  }

  Fixed sum(size_t index) const { return sums[index] != kIsWide ? sums[index] : wide_sums[index]; }

  Fixed* wide_sums;  // k × d
  int64_t* sums;     // k × d
  int64_t* counts;   // k
  int64_t* changed;  // one
};

}  // namespace kstep::cuda
