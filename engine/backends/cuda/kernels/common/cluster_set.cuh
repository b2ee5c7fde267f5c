// The clusters that survive pruning for one tile, as a bit set that a warp holds in its registers.
#pragma once

#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {

// The clusters c < k for which test(c) is true. The whole warp constructs it, in rounds: in round r, lane l
// tests cluster 32 r + l. The set is a matrix of bits, of which each lane keeps one column, and a ballot
// reads a row:
//
//              lane 0  lane 1  ...  lane 31
//   round 0      c0      c1    ...    c31
//   round 1      c32     c33   ...    c63        up to 128 rounds, for kMaxClusters
template <bool kOneRound>
class ClusterSet {
 public:
  template <typename Test>
  __device__ ClusterSet(uint32_t k, const Test& test) {
#pragma unroll 1
    for (uint32_t round = 0; round * kLanes < k; ++round) {
      const bool passes = round * kLanes + lane() < k && test(round * kLanes + lane());
      const uint32_t passed = __ballot_sync(kAllLanes, passes);
      if (passed == 0) continue;
      size_ += __popc(passed);
      rounds_ |= Bits{1} << round;
      own_ |= Bits{passes} << round;
    }
  }

  __device__ uint32_t size() const { return size_; }

  // Has the whole warp call visit(c) for each cluster of the set, in ascending order.
  template <typename Visit>
  __device__ void for_each(const Visit& visit) const {
    for (Bits left = rounds_; left != 0; left &= left - 1) {
      const uint32_t round = lowest(left);
      for (uint32_t passed = __ballot_sync(kAllLanes, (own_ >> round & 1) != 0); passed != 0;
           passed &= passed - 1)
        visit(round * kLanes + lowest(passed));
    }
  }

 private:
  using Bits = __uint128_t;

  static __device__ uint32_t lowest(uint32_t bits) { return lowest_bit(bits); }
  static __device__ uint32_t lowest(__uint128_t bits) {
    const auto low = static_cast<long long>(bits);
    return low != 0 ? __ffsll(low) - 1 : 63 + __ffsll(static_cast<long long>(bits >> 64));
  }

  Bits rounds_ = 0;  // the rounds in which any lane's cluster passed
  Bits own_ = 0;     // the rounds in which this lane's cluster passed
  uint32_t size_ = 0;
};

// For k ≤ 32, a single ballot is the whole set.
template <>
class ClusterSet<true> {
 public:
  template <typename Test>
  __device__ ClusterSet(uint32_t k, const Test& test)
      : passed_(__ballot_sync(kAllLanes, lane() < k && test(lane()))) {}

  __device__ uint32_t size() const { return __popc(passed_); }

  template <typename Visit>
  __device__ void for_each(const Visit& visit) const {
    for (uint32_t left = passed_; left != 0; left &= left - 1) visit(lowest_bit(left));
  }

 private:
  uint32_t passed_;
};

}  // namespace kstep::cuda
