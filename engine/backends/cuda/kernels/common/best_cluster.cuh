// Labels a point for each lane, in the passes that are not on the path of an iteration. Every way gives the
// result of best_cluster, bit for bit.
#pragma once

#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {

// Launch bounds that keep nearest_by_warp from taking registers that would slow down narrow points.
constexpr uint32_t kMaxLabelThreads = 256;
constexpr uint32_t kMinLabelThreadBlocks = 4;

// Clusters must come in ascending order.
__device__ inline TopTwo with_cluster(const TopTwo& top_two, uint32_t c, float value) {
  return value > top_two.top ? TopTwo{c, value, top_two.top}
                             : TopTwo{top_two.cluster, top_two.top, fmaxf(top_two.runner_up, value)};
}

// Gives every lane the result over the clusters of all lanes.
__device__ inline TopTwo warp_top_two(TopTwo own) {
#pragma unroll
  for (uint32_t step = kLanes / 2; step > 0; step /= 2) {
    const TopTwo other{__shfl_xor_sync(kAllLanes, own.cluster, step),
                       __shfl_xor_sync(kAllLanes, own.top, step),
                       __shfl_xor_sync(kAllLanes, own.runner_up, step)};
    const bool loses = other.top > own.top || (other.top == own.top && other.cluster < own.cluster);
    own = {loses ? other.cluster : own.cluster, fmaxf(own.top, other.top),
           fmaxf(fminf(own.top, other.top), fmaxf(own.runner_up, other.runner_up))};
  }
  return own;
}

// A wide point does not stay in the cache, so each value that is loaded serves several centroids.
constexpr uint32_t kCentroidsAtOnce = 16;
__device__ inline TopTwo nearest_by_thread(const float* point, size_t stride, const ModelView& model) {
  TopTwo top_two;
  for (uint32_t first = 0; first < model.k; first += kCentroidsAtOnce) {
    float distances[kCentroidsAtOnce] = {};
#pragma unroll 4
    for (uint32_t j = 0; j < model.d; ++j) {
      const float x = point[j * stride];
#pragma unroll
      for (uint32_t i = 0; i < kCentroidsAtOnce; ++i) {
        const float offset = x - model.values[min(first + i, model.k - 1) * model.d + j];
        distances[i] = fmaf(offset, offset, distances[i]);
      }
    }
#pragma unroll
    for (uint32_t i = 0; i < kCentroidsAtOnce; ++i) {
      if (first + i < model.k) top_two = with_cluster(top_two, first + i, -distances[i]);
    }
  }
  return top_two;
}

constexpr uint32_t kWarpPoints = 8;     // that a warp labels together
constexpr uint32_t kLaneCentroids = 4;  // that a lane measures at once

// Adds the squared distances from the points to the centroids from `first` on. A lane loads one of every 32
// columns of the points, and passes it to the others.
__device__ inline void measure_by_warp(const float* const (&points)[kWarpPoints], size_t stride,
                                       const ModelView& model, uint32_t first,
                                       float (&distances)[kWarpPoints][kLaneCentroids]) {
  const uint32_t padded = padded_centroids(model.k);
  const float* column = model.by_columns + min(first, padded - kLaneCentroids);
  for (uint32_t begin = 0; begin < model.d; begin += kLanes) {
    float loaded[kWarpPoints];
#pragma unroll
    for (uint32_t p = 0; p < kWarpPoints; ++p)
      loaded[p] = points[p][min(begin + lane(), model.d - 1) * stride];
#pragma unroll 4
    for (uint32_t j = 0; j < min(kLanes, model.d - begin); ++j, column += padded) {
      float centroids[kLaneCentroids];
      load_float4s(column, centroids);
#pragma unroll
      for (uint32_t p = 0; p < kWarpPoints; ++p) {
        const float x = __shfl_sync(kAllLanes, loaded[p], j);
#pragma unroll
        for (uint32_t i = 0; i < kLaneCentroids; ++i)
          distances[p][i] = fmaf(x - centroids[i], x - centroids[i], distances[p][i]);
      }
    }
  }
}

// For many wide centroids, the whole warp takes a few of its points at a time, and its lanes share out the
// centroids. So each point is read seldom, and a lane that has none is not idle.
static __device__ __noinline__ TopTwo nearest_by_warp(const float* own_point, size_t stride,
                                                      const ModelView model) {
  TopTwo own_result;
  for (uint32_t left = __ballot_sync(kAllLanes, own_point != nullptr); left != 0;) {
    uint32_t owners[kWarpPoints];  // if too few are left, the last is repeated
    const float* points[kWarpPoints];
#pragma unroll
    for (uint32_t p = 0; p < kWarpPoints; ++p, left &= left - 1) {
      owners[p] = p == 0 || left != 0 ? lowest_bit(left) : owners[p - 1];
      points[p] = reinterpret_cast<const float*>(
          __shfl_sync(kAllLanes, reinterpret_cast<uintptr_t>(own_point), owners[p]));
    }
    TopTwo top_twos[kWarpPoints];
    for (uint32_t base = 0; base < model.k; base += kLanes * kLaneCentroids) {
      const uint32_t first = base + lane() * kLaneCentroids;
      float distances[kWarpPoints][kLaneCentroids] = {};
      measure_by_warp(points, stride, model, first, distances);
#pragma unroll
      for (uint32_t p = 0; p < kWarpPoints; ++p) {
#pragma unroll
        for (uint32_t i = 0; i < kLaneCentroids; ++i) {
          if (first + i < model.k) top_twos[p] = with_cluster(top_twos[p], first + i, -distances[p][i]);
        }
      }
    }
#pragma unroll
    for (uint32_t p = 0; p < kWarpPoints; ++p) {
      const TopTwo result = warp_top_two(top_twos[p]);
      if (lane() == owners[p]) own_result = result;
    }
  }
  return own_result;
}

// Called by the whole warp. A lane that has no point passes null, and gets no result that means anything.
__device__ inline TopTwo find_best_cluster(const float* point, size_t stride, const ModelView& model) {
  if (model.by_columns != nullptr) return nearest_by_warp(point, stride, model);
  if (point == nullptr) return {};
  const bool is_wide = model.form == ModelView::Form::centroids && model.d >= kCentroidsAtOnce &&
                       model.k >= kCentroidsAtOnce / 2;
  return is_wide ? nearest_by_thread(point, stride, model) : best_cluster(point, stride, model);
}

// The same for the point at a position, if `wanted`.
__device__ inline TopTwo find_best_cluster(const PointsView& points, size_t position, bool wanted,
                                           const ModelView& model) {
  return find_best_cluster(wanted ? points.point(position) : nullptr, kBlockPoints, model);
}

}  // namespace kstep::cuda
