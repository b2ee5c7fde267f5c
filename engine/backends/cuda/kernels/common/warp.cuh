// What the 32 lanes of a warp do together: indices, loads and reductions.
//
// Each function that shuffles, votes or synchronises must be called by all lanes of the warp together.
#pragma once

#include "engine/backends/cuda/kernels/common/launch.cuh"

namespace kstep::cuda {

constexpr uint32_t kLanes = 32;
constexpr uint32_t kAllLanes = 0xFFFFFFFF;
constexpr uint32_t kLanePoints = kBlockPoints / kLanes;  // for each lane, when a warp takes a block of points
using LaneFloats = float[kLanePoints];

__device__ inline size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline size_t grid_threads() { return size_t{gridDim.x} * blockDim.x; }
__device__ inline size_t warp_index() { return thread_index() / kLanes; }
__device__ inline uint32_t lane() { return threadIdx.x % kLanes; }
__device__ inline uint32_t warp_in_block() { return threadIdx.x / kLanes; }

// The p-th point of this lane among a warp's points. Lane l takes l, l + 32, and so on, so that loads
// coalesce.
__device__ inline uint32_t lane_point(uint32_t p) { return p * kLanes + lane(); }

// The index of the lowest bit that is set. `bits &= bits - 1` then clears it, which is how loops visit a
// ballot.
__device__ inline int lowest_bit(uint32_t bits) { return __ffs(bits) - 1; }

// How many lanes of a ballot come before this one.
__device__ inline uint32_t rank_among(uint32_t lanes) { return __popc(lanes & ((1U << lane()) - 1)); }

// Testing the sign of a difference takes fewer instructions than comparing and selecting. A GPU's NaN counts
// as positive.
__device__ inline uint32_t sign_bit(float value) { return __float_as_uint(value) >> 31; }
__device__ inline uint32_t append_sign_bit(uint32_t bits, float value) {
  return __funnelshift_l(__float_as_uint(value), bits, 1);
}

// Loads four floats with each instruction. `from` must be aligned to 16 bytes.
template <uint32_t kCount>
__device__ void load_float4s(const float* from, float (&values)[kCount]) {
#pragma unroll
  for (uint32_t i = 0; i < kCount; i += 4) {
    const float4 quad = *reinterpret_cast<const float4*>(from + i);
    values[i] = quad.x;
    values[i + 1] = quad.y;
    values[i + 2] = quad.z;
    values[i + 3] = quad.w;
  }
}

// Has the warp copy floats into its own part of shared memory, which broadcasts one value to all lanes faster
// than the cache does. `from` and `to` must be aligned to 16 bytes.
__device__ inline void copy_to_shared(const float* from, uint32_t count, float* to) {
  __syncwarp();
#pragma unroll 4
  for (uint32_t i = lane(); i < count / 4; i += kLanes)
    reinterpret_cast<float4*>(to)[i] = __ldg(reinterpret_cast<const float4*>(from) + i);
  __syncwarp();
}

__device__ inline void prefetch(const float* line) { asm volatile("prefetch.global.L2 [%0];" ::"l"(line)); }

// Has the warp prefetch all d columns of `count` points of a block into the L2 cache. `count` is a multiple
// of 32, the floats in a cache line.
__device__ inline void prefetch_columns(const float* first, uint32_t count, uint32_t d) {
  const uint32_t lines = count / kLanes;
  for (uint32_t i = lane(); i < lines * d; i += kLanes)
    prefetch(first + i / lines * kBlockPoints + i % lines * kLanes);
}

// Butterfly reductions, which leave the result in every lane. The order of additions is always the same.
// With a smaller kWidth, each group of so many lanes has its own sum.
template <uint32_t kWidth = kLanes, typename T>
__device__ T warp_sum(T value) {
#pragma unroll
  for (uint32_t step = kWidth / 2; step > 0; step /= 2) value += __shfl_xor_sync(kAllLanes, value, step);
  return value;
}

template <typename T>
__device__ T warp_min(T value) {
#pragma unroll
  for (uint32_t step = kLanes / 2; step > 0; step /= 2) {
    const T other = __shfl_xor_sync(kAllLanes, value, step);
    value = other < value ? other : value;
  }
  return value;
}

// Sums kCount values across the warp at once, and returns the total of values[i] in lane i. At every level a
// lane keeps half of its values and sends the other half to its partner, so 32 values take 31 shuffles, where
// a warp_sum for each would take 160. kCount is a power of two, and `values` is overwritten.
template <typename Sum, uint32_t kCount>
__device__ Sum reduce_scatter(Sum (&values)[kCount]) {
#pragma unroll
  for (uint32_t level = 1; level <= 5; ++level) {
    const uint32_t half = kLanes >> level;
    if (half >= kCount) continue;
    const bool upper = (lane() & half) != 0;
#pragma unroll
    for (uint32_t i = 0; i < kCount / 2; ++i) {
      if (i >= half) continue;
      const Sum passed = __shfl_xor_sync(kAllLanes, upper ? values[i] : values[i + half], half);
      values[i] = (upper ? values[i + half] : values[i]) + passed;
    }
  }
#pragma unroll
  for (uint32_t step = kCount; step < kLanes; step *= 2)
    values[0] += __shfl_xor_sync(kAllLanes, values[0], step);
  return values[0];
}

// A warp-aggregated atomic add: of the lanes that name the same cell, the first adds `each` for all of them.
// `counts` says whether to add at all, and must be the same in those lanes.
template <typename Count>
__device__ void add_aggregated(Count* cells, uint32_t cell, bool counts, Count each = 1) {
  const uint32_t peers = __match_any_sync(kAllLanes, cell);
  if (counts && rank_among(peers) == 0) atomicAdd(cells + cell, each * __popc(peers));
}

// Appends `value` to a list in the lanes where it is `wanted`. The warp reserves room with one atomic add.
template <typename T>
__device__ void append_aggregated(T* list, uint32_t* length, const T& value, bool wanted) {
  const uint32_t lanes = __ballot_sync(kAllLanes, wanted);
  uint32_t first = 0;
  if (lane() == 0 && lanes != 0) first = atomicAdd(length, __popc(lanes));
  first = __shfl_sync(kAllLanes, first, 0);
  if (wanted) list[first + rank_among(lanes)] = value;
}

// One slice of a PartialSums: by default, that of this warp. Beyond the last slice, it has no blocks.
struct WarpSlice {
  __device__ WarpSlice(const PartialSums& partials, const PointsView& points, size_t index = warp_index())
      : sums(partials.values + index * partials.size),
        begin(index * partials.blocks_per_slice),
        end(begin + partials.blocks_per_slice < points.blocks() ? begin + partials.blocks_per_slice
                                                                : points.blocks()) {}

  double* sums;  // its row
  size_t begin;  // its blocks
  size_t end;
};

}  // namespace kstep::cuda
