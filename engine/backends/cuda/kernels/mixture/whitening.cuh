// Computes whitened offsets from the layout of panels.h, one panel at a time, in the order of operations of
// formulas.h. Each lane works on its own points, and all lanes read the same weights.
#pragma once

#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {

// Overwrites fields with the constants that the kernel was chosen for, so that the compiler can fold the
// index arithmetic. If the model has only one panel, its d is rounded up to the panel's height.
template <uint32_t kHeight, bool kFull, bool kOnePanel>
__device__ PanelsView known_shape(PanelsView panels) {
  panels.height = kHeight;
  panels.model.form = kFull ? ModelView::Form::full : ModelView::Form::diagonal;
  if (kOnePanel) panels.model.d = kHeight;
  return panels;
}

// Sets y[p] to entries [first, first + kHeight) of point p's whitened offset from the component at `record`.
// x(j)[p] is coordinate j of point p. Where d was rounded up to a panel, the further columns may have any
// finite value, since their weights are zero.
template <uint32_t kPoints, uint32_t kHeight, typename Column>
__device__ void whiten_panel(const PanelsView& shape, const float* record, uint32_t first, const Column& x,
                             float (&y)[kPoints][kHeight]) {
  // Adds column j of W, times x - mean, to rows [from, to) of the panel.
  const auto add_column = [&](uint32_t j, float mean, const float* column, uint32_t from, uint32_t to) {
    float weights[kHeight];
    load_float4s(column, weights);
    const auto& coordinates = x(j);
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      const float offset = coordinates[p] - mean;
#pragma unroll
      for (uint32_t i = 0; i < kHeight; ++i) {
        if (i >= from && i < to) y[p][i] = fmaf(weights[i], offset, y[p][i]);
      }
    }
  };
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) load_float4s(record + shape.bias_at() + first, y[p]);
  const float* column = record + shape.weights_at(first);
  if (shape.full()) {  // the columns to the left of the diagonal
#pragma unroll 4
    for (uint32_t j = 0; j < first; ++j, column += kHeight)
      add_column(j, record[PanelsView::kMeanAt + j], column, 0, kHeight);
  }
  // The triangle on the diagonal, or only the diagonal itself.
  float means[kHeight];
  load_float4s(record + PanelsView::kMeanAt + first, means);
#pragma unroll
  for (uint32_t j = 0; j < kHeight; ++j)
    add_column(min(first + j, shape.model.d - 1), means[j], column + (shape.full() ? j * kHeight : 0), j,
               shape.full() ? kHeight : j + 1);
}

template <uint32_t kHeight>
__device__ float add_squares(const float (&y)[kHeight], float sum) {
#pragma unroll
  for (uint32_t i = 0; i < kHeight; ++i) sum = fmaf(y[i], y[i], sum);
  return sum;
}

// A component's score, from its record and |y|².
__device__ inline float score_from(const float* record, float squares) {
  return fmaf(-0.5F, squares, record[PanelsView::kLogNormAt]);
}

// The size of a record in floats, for a model of one panel.
template <uint32_t kHeight, bool kFull>
constexpr uint32_t kOnePanelRecord = PanelsView::kMeanAt + 2 * kHeight +
                                     (kFull ? kHeight * kHeight : kHeight);

}  // namespace kstep::cuda
