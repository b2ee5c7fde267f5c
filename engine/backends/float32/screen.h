// A way to the nearest centre by dot products, which take less arithmetic than direct differences, that knows
// when it is in doubt.
//
// A centre c scores (½ - γ)|c|² - x·c, where the `rounding` γ bounds the error of that sum as a share of
// |c|²/2 + |x||c|, and the relative error of a direct distance too. With the γ|c|² taken off beforehand, no
// centre is nearer than its score says by more than γ|x|²/2, however far out it lies. A point that is not
// clear is settled by the formula of formulas.h, so a screen changes no label.
#pragma once

#include "engine/backends/float32/formulas.h"

namespace kstep {

// Under this many columns, direct differences cost no more.
constexpr uint32_t kLeastScreenedColumns = 5;

// The first term of a centre's score. Beyond the last centre it is infinite, for padding.
inline float screen_constant(const ModelView& centres, uint32_t c, float rounding) {
  if (c >= centres.k) return INFINITY;
  double squares = 0;
  for (uint32_t j = 0; j < centres.d; ++j) squares += double{centres.mean(c)[j]} * centres.mean(c)[j];
  return static_cast<float>((0.5 - rounding) * squares);
}

// Whether direct differences must find the same winner, given its constant, the two lowest scores and |x|².
// The last term covers products that underflow.
KSTEP_HD bool is_clear(float rounding, float constant, float best, float second, float squares) {
  return second - best > 2.02F * rounding * (2 * constant + squares + best) + 1e-30F;
}

}  // namespace kstep
