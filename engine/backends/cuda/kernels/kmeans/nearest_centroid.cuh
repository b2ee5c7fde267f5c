// The nearest centroid by direct differences, in the order of operations of formulas.h.
#pragma once

#include "engine/backends/cuda/kernels/kmeans/label_updater.cuh"

namespace kstep::cuda {

// Finds the label of each of a lane's kPoints points. load(j, x) fetches their coordinates in column j.
//
// The distances to kCentroids centroids are accumulated at once, in a kCentroids × kPoints tile of registers,
// so each value that is loaded is used several times.
template <uint32_t kCentroids, uint32_t kPoints, typename Load>
__device__ void find_nearest(const DensePass& pass, const Load& load, uint32_t (&labels)[kPoints]) {
  static_assert(kCentroidsPadding % kCentroids == 0);
  const uint32_t padded = padded_centroids(pass.sums.k);
  float least[kPoints];
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) {
    least[p] = INFINITY;
    labels[p] = 0;
  }
  for (uint32_t base = 0; base < pass.sums.k; base += kCentroids) {
    float distances[kCentroids][kPoints] = {};
    const float* column = pass.centroids + base;
#pragma unroll 4
    for (uint32_t j = 0; j < pass.points.d; ++j, column += padded) {
      float x[kPoints], centroid[kCentroids];
      load(j, x);
      load_float4s(column, centroid);
#pragma unroll
      for (uint32_t c = 0; c < kCentroids; ++c) {
#pragma unroll
        for (uint32_t p = 0; p < kPoints; ++p)
          distances[c][p] = fmaf(x[p] - centroid[c], x[p] - centroid[c], distances[c][p]);
      }
    }
#pragma unroll
    for (uint32_t c = 0; c < kCentroids; ++c) {
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        if (distances[c][p] < least[p]) labels[p] = base + c;
        least[p] = fminf(least[p], distances[c][p]);
      }
    }
  }
}

// Has each lane of the warp label one point, and update the sums if the point is `real`.
__device__ inline void relabel_directly(const DensePass& pass, uint32_t position, bool real,
                                        LabelUpdater& updater) {
  const uint32_t from = pass.labels[position];
  const float* point = pass.points.point(position);
  uint32_t label[1];
  find_nearest<16>(
      pass, [&](uint32_t j, float(&x)[1]) { x[0] = point[j * kBlockPoints]; }, label);
  updater.relabel(position, from, real ? label[0] : from);
}

}  // namespace kstep::cuda
