// Whitens points that a lane holds, a panel of rows at a time, in the order of operations of formulas.h.
#pragma once

#include "engine/backends/cuda/kernels/warp.cuh"

namespace kstep::cuda {

// Tells the compiler the shape that a kernel was chosen for. Narrow models have a single panel.
template <uint32_t kHeight, bool kFull, bool kNarrow>
__device__ PanelsView known_shape(PanelsView panels) {
  panels.height = kHeight;
  panels.model.form = kFull ? ModelView::Form::full : ModelView::Form::diagonal;
  if (kNarrow) panels.model.d = kHeight;
  return panels;
}

// Leaves in y[p] the rows from `first` on of point p's whitened offset. x(p, j) gives its coordinates, and
// any finite value for the padding.
template <uint32_t kPoints, uint32_t kHeight, typename Coordinate>
__device__ void whiten_panel(const PanelsView& shape, const float* record, uint32_t first,
                             const Coordinate& x, float (&y)[kPoints][kHeight]) {
  const auto add_column = [&](uint32_t j, float mean, const float* column, uint32_t from, uint32_t to) {
    float weights[kHeight];
    load_quads(column, weights);
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      const float offset = x(p, j) - mean;
#pragma unroll
      for (uint32_t i = 0; i < kHeight; ++i) {
        if (i >= from && i < to) y[p][i] = fmaf(weights[i], offset, y[p][i]);
      }
    }
  };
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) load_quads(record + shape.bias_at() + first, y[p]);
  const float* column = record + shape.weights_at(first);
  if (shape.full()) {
#pragma unroll 4
    for (uint32_t j = 0; j < first; ++j, column += kHeight)
      add_column(j, record[PanelsView::kMeanAt + j], column, 0, kHeight);
  }
  float means[kHeight];
  load_quads(record + PanelsView::kMeanAt + first, means);
#pragma unroll
  for (uint32_t j = 0; j < kHeight; ++j)
    add_column(first + j, means[j], column + (shape.full() ? j * kHeight : 0), j,
               shape.full() ? kHeight : j + 1);
}

template <uint32_t kHeight>
__device__ float add_squares(const float (&y)[kHeight], float sum) {
#pragma unroll
  for (uint32_t i = 0; i < kHeight; ++i) sum = fmaf(y[i], y[i], sum);
  return sum;
}

// The floats in the record of a model that has a single panel.
template <uint32_t kHeight, bool kFull>
constexpr uint32_t kNarrowRecord = PanelsView::kMeanAt + 2 * kHeight + (kFull ? kHeight * kHeight : kHeight);

}  // namespace kstep::cuda
