// Labels one point on one thread, for the passes that are not on the path of an iteration.
#pragma once

#include "engine/backends/float32/formulas.h"

namespace kstep::cuda {

// The result of best_cluster, bit for bit. A wide point does not stay in the cache, so for k-means each value
// that is loaded serves several centroids.
__device__ inline TopTwo find_best_cluster(const float* point, size_t stride, const ModelView& model) {
  constexpr uint32_t kAtOnce = 16;
  if (model.form != ModelView::Form::centroids || model.d < kAtOnce || model.k < kAtOnce / 2)
    return best_cluster(point, stride, model);
  TopTwo top_two;
  for (uint32_t first = 0; first < model.k; first += kAtOnce) {
    float distances[kAtOnce] = {};
#pragma unroll 4
    for (uint32_t j = 0; j < model.d; ++j) {
      const float x = point[j * stride];
#pragma unroll
      for (uint32_t i = 0; i < kAtOnce; ++i) {
        const float offset = x - model.values[min(first + i, model.k - 1) * model.d + j];
        distances[i] = fmaf(offset, offset, distances[i]);
      }
    }
#pragma unroll
    for (uint32_t i = 0; i < kAtOnce; ++i) {
      if (first + i >= model.k) break;
      const float value = -distances[i];
      top_two = value > top_two.top ? TopTwo{first + i, value, top_two.top}
                                    : TopTwo{top_two.cluster, top_two.top, fmaxf(top_two.runner_up, value)};
    }
  }
  return top_two;
}

}  // namespace kstep::cuda
