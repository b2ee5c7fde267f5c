// Whitened offsets of a strip of points, in the order of operations of formulas.h. Highway
// includes this once for each instruction set.
#if defined(KSTEP_VECTOR_WHITENING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KSTEP_VECTOR_WHITENING_INL_H
#undef KSTEP_VECTOR_WHITENING_INL_H
#else
#define KSTEP_VECTOR_WHITENING_INL_H
#endif

#include "engine/backends/cpu/vector/kernels.h"
#include "engine/backends/cpu/vector/setup-inl.h"
#include "engine/backends/float32/pruning.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

// A Gaussian2 with each value copied to every lane.
struct Gaussian2Lanes {
  HWY_INLINE explicit Gaussian2Lanes(const Gaussian2& g)
      : mean_x(splat(g.mean_x)),
        mean_y(splat(g.mean_y)),
        bias_u(splat(g.bias_u)),
        bias_v(splat(g.bias_v)),
        w_ux(splat(g.w_ux)),
        w_vx(splat(g.w_vx)),
        w_vy(splat(g.w_vy)) {}

  HWY_INLINE void whiten(const float* points, Vector& u, Vector& v) const {
    const Vector dx = hn::Sub(load(points), mean_x);
    u = fused(w_ux, dx, bias_u);
    v = fused(w_vy, hn::Sub(load(points + kBlockPoints), mean_y), fused(w_vx, dx, bias_v));
  }

  Vector mean_x, mean_y, bias_u, bias_v, w_ux, w_vx, w_vy;
};

// kPanelRows entries of the whitened offsets of a strip: [row][half of the strip].
using Panel = Vector[kPanelRows][2];

// Adds one column of W, times that coordinate of x - mean, to rows [from, to) of y.
HWY_INLINE void add_column(const float* weights, const float* centred, size_t from, size_t to, Panel& y) {
  const Vector left = load(centred);
  const Vector right = load(centred + kLanes);
  KSTEP_UNROLL
  for (size_t i = from; i < to; ++i) {
    y[i][0] = fused(splat(weights[i]), left, y[i][0]);
    y[i][1] = fused(splat(weights[i]), right, y[i][1]);
  }
}

// Computes the strip's whitened offsets from component c, and calls take(first_row, panel) for each panel of
// them, padding included. x - mean is first copied to `centred`, where it is contiguous: a block's columns
// are 1 KB apart, and would evict one another from the cache.
template <typename Take>
HWY_INLINE void whiten_strip(const float* strip, const PanelsView panels, uint32_t c,
                             float* HWY_RESTRICT centred, const Take& take) {
  const float* record = panels.record(c);
  for (size_t j = 0; j < panels.model.d; ++j) {
    const Vector mean = splat(record[PanelsView::kMeanAt + j]);
    store(hn::Sub(load(strip + j * kBlockPoints), mean), centred + j * kStrip);
    store(hn::Sub(load(strip + j * kBlockPoints + kLanes), mean), centred + j * kStrip + kLanes);
  }
  const float* bias = record + panels.bias_at();
  const float* weights = record + panels.weights_at(0);
  for (size_t first = 0; first < panels.model.d; first += kPanelRows) {
    Panel y;
    KSTEP_UNROLL
    for (size_t i = 0; i < kPanelRows; ++i) fill(y[i], splat(bias[first + i]));
    if (panels.full()) {
      // The columns to the left of the diagonal, then the triangle on it.
      for (size_t j = 0; j < first; ++j, weights += kPanelRows)
        add_column(weights, centred + j * kStrip, 0, kPanelRows, y);
      KSTEP_UNROLL
      for (size_t j = 0; j < kPanelRows; ++j, weights += kPanelRows)
        add_column(weights, centred + (first + j) * kStrip, j, kPanelRows, y);
    } else {
      KSTEP_UNROLL
      for (size_t j = 0; j < kPanelRows; ++j)
        add_column(weights, centred + (first + j) * kStrip, j, j + 1, y);
      weights += kPanelRows;
    }
    take(first, y);
  }
}

}  // namespace kstep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
