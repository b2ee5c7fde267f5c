// The exact sum of each column's squares, from which every inertia follows (see exact_sums.h).
#include <cstring>

#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {
namespace {

__device__ WideInteger from_other_lane(WideInteger value, uint32_t distance) {
  uint32_t words[sizeof value / sizeof(uint32_t)];
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (uint32_t& word : words) word = __shfl_xor_sync(kAllLanes, word, distance);
  memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

// A warp takes one column of every `parts`-th block.
__global__ void __launch_bounds__(8 * kLanes)
    squares_kernel(PointsView points, const float* quanta_per_unit, size_t parts, WideInteger* sums) {
  if (warp_index() >= parts * points.d) return;
  const size_t j = warp_index() % points.d;
  WideInteger sum;
  for (size_t b = warp_index() / points.d; b < points.blocks(); b += parts) {
    LaneFloats values;
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p)
      values[p] = lane_point(p) < points.count_in(b) ? points.block(b)[j * kBlockPoints + lane_point(p)] : 0;
#pragma unroll
    for (const float value : values) {
      const Fixed quanta = to_fixed(value * quanta_per_unit[j]);
      sum.add_product(quanta, quanta);
    }
  }
  for (uint32_t distance = kLanes / 2; distance > 0; distance /= 2) sum += from_other_lane(sum, distance);
  if (lane() == 0) sums[warp_index()] = sum;
}

}  // namespace

void sum_squares(const Stream& stream, PointsView points, const float* quanta_per_unit, size_t parts,
                 WideInteger* sums) {
  launch<squares_kernel>(stream, "adding squares", parts * points.d * kLanes, points, quanta_per_unit, parts,
                         sums);
}

}  // namespace kstep::cuda
