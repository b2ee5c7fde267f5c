// Rounds points and centroids to fp16, and measures what that loses. See wide.h.
#include <cuda_fp16.h>

#include "engine/backends/cuda/kernels/common/warp.cuh"
#include "engine/backends/cuda/kernels/kmeans/wide.h"

namespace kstep::cuda {
namespace {

// NVIDIA does not promise how a tensor core rounds its sums, so each product is allowed a whole last place.
__device__ float sum_rounding(uint32_t d) { return static_cast<float>(d + 32) * 0x1p-23F; }
// Of a squared distance by direct differences.
__device__ float direct_rounding(uint32_t d) { return static_cast<float>(d + 4) * 0x1p-24F; }
// The part of |x| that goes into a point's factor. Any positive value is correct. This one is about the least
// that leaves a centroid's factor at |c'|.
__device__ float share_of_length(uint32_t d) { return 0x1p-12F + sum_rounding(d); }
// It covers the rounding of the bounds themselves.
constexpr float kMargin = 1.01F;

__device__ __half to_finite_fp16(float value) {
  constexpr float kLargestFp16 = 65504;
  return __float2half_rn(fminf(fmaxf(value, -kLargestFp16), kLargestFp16));
}

// A warp takes 16 points, which are one half, and each lane writes its own fragments.
__global__ void points_kernel(PointsView points, Fp16PointsView copy) {
  if (warp_index() * 16 >= points.blocks() * kBlockPoints) return;
  const size_t first = warp_index() * 16 + lane() / 4;  // the lane's other point is 8 further on
  uint4* fragments = copy.fragments + Fp16PointsView::fragments_for(warp_index() / 2 * kLanes, points.d) +
                     warp_index() % 2 * kLanes + lane();
  float squares[2] = {};
  float residual_squares[2] = {};
#pragma unroll 2
  for (uint32_t step = 0; step < steps_for(points.d); ++step) {
    uint32_t words[4] = {};
#pragma unroll
    for (uint32_t i = 0; i < 8; ++i) {
      const uint32_t p = i / 2 % 2;
      const uint32_t j = step * kStepColumns + i / 4 * 8 + lane() % 4 * 2 + i % 2;
      const float value = j < points.d ? points.point(first)[j * kBlockPoints + 8 * p] : 0;
      const __half rounded = to_finite_fp16(value);
      const float residual = value - __half2float(rounded);
      squares[p] = fmaf(value, value, squares[p]);
      residual_squares[p] = fmaf(residual, residual, residual_squares[p]);
      words[i / 2] |= uint32_t{__half_as_ushort(rounded)} << i % 2 * 16;
    }
    fragments[step * 2 * kLanes] = {words[0], words[1], words[2], words[3]};
  }
#pragma unroll
  for (uint32_t p = 0; p < 2; ++p) {
    const float whole = warp_sum<4>(squares[p]);
    const float residual = sqrtf(warp_sum<4>(residual_squares[p]));
    if (lane() % 4 != 0) continue;
    // The last term of each covers squares that underflow.
    copy.errors[first + 8 * p] = {
        .factor = kMargin * (residual + share_of_length(points.d) * sqrtf(whole)) + 1e-17F,
        .slack = kMargin * direct_rounding(points.d) * whole + 1e-30F};
  }
}

// Where one centroid goes in the table.
class TablePlace {
 public:
  __device__ TablePlace(const WideCentroids& centroids, uint32_t c)
      : chunk_(centroids.table + size_t{c / centroids.centroids_per_chunk} * centroids.chunk_size()),
        width_(centroids.centroids_per_chunk),
        quarter_(c % width_ / (width_ / 4)),
        in_quarter_(c % (width_ / 4)) {}

  __device__ CentroidTerms& terms() const {
    return reinterpret_cast<CentroidTerms*>(chunk_)[in_quarter_ * 4 + quarter_];
  }

  __device__ __half& coordinate(uint32_t j) const {
    const uint32_t tile = in_quarter_ / 2;
    const uint32_t holder = (2 * quarter_ + in_quarter_ % 2) * 4 + j % 8 / 2;  // the lane
    uint4* fragment = chunk_ + width_ * (1 + j / kStepColumns * 2) + tile / 2 * kLanes + holder;
    return reinterpret_cast<__half*>(fragment)[tile % 2 * 4 + j % kStepColumns / 8 * 2 + j % 2];
  }

 private:
  uint4* chunk_;
  uint32_t width_;  // the centroids in a chunk
  uint32_t quarter_;
  uint32_t in_quarter_;
};

// A warp takes one centroid, or one of those that pad the last chunk.
__global__ void centroids_kernel(const float* __restrict__ means, WideCentroids centroids) {
  const auto c = static_cast<uint32_t>(warp_index());
  if (c >= centroids.padded_k()) return;
  const TablePlace place(centroids, c);
  const uint32_t d = centroids.d;
  double squares = 0;
  double residual_squares = 0;
#pragma unroll 4
  for (uint32_t j = lane(); j < centroids.padded_d(); j += kLanes) {
    const float value = c < centroids.k && j < d ? means[size_t{c} * d + j] : 0;
    const __half rounded = to_finite_fp16(value);
    place.coordinate(j) = __hneg(rounded);
    centroids.rows[size_t{c} * centroids.padded_d() + j] = value;
    const double residual = double{value} - __half2float(rounded);
    squares += double{value} * value;
    residual_squares += residual * residual;
  }
  squares = warp_sum(squares);
  const double residual = sqrt(warp_sum(residual_squares));
  if (lane() != 0) return;
  const double length = sqrt(squares) + residual;  // at least |c'|
  const double slack = kMargin * (sum_rounding(d) + direct_rounding(d)) * squares;
  const double factor = kMargin * fmax(length, (residual + sum_rounding(d) * length) / share_of_length(d));
  place.terms() = {.constant = c < centroids.k ? static_cast<float>(squares / 2 - slack) : INFINITY,
                   .factor = static_cast<float>(factor),
                   .slack = static_cast<float>(slack)};
}

}  // namespace

void round_points(const Stream& stream, PointsView points, Fp16PointsView copy) {
  launch<points_kernel>(stream, "rounding points", points.blocks() * kBlockPoints * 2, points, copy);
}

void round_centroids(const Stream& stream, const float* means, const WideCentroids& centroids) {
  launch<centroids_kernel>(stream, "rounding centroids", size_t{centroids.padded_k()} * kLanes, means,
                           centroids);
}

}  // namespace kstep::cuda
