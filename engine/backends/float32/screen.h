// Screening: finds the nearest centroid by dot products, which take less arithmetic than direct differences,
// and detects the points for which rounding could have changed the answer.
//
// |x - c|² / 2 = |x|² / 2 + |c|² / 2 - x·c, and the first term is the same for all centroids. So centroid c
// gets the *screening score* (½ - γ)|c|² - x·c, and the lowest one is the nearest. γ, called `rounding`,
// bounds the error of that sum relative to |c|²/2 + |x||c|, and also the relative error of a direct distance.
// Because γ|c|² is taken off beforehand, no centroid is nearer than its score says by more than γ|x|²/2,
// however far out it lies.
//
// A point whose two lowest scores are closer than the error bound is *ambiguous*. It is labelled again by the
// direct formula of formulas.h, so screening changes no label.
#pragma once

#include "engine/backends/float32/formulas.h"

namespace kstep {

// With fewer columns than this, screening is no faster than direct differences.
constexpr uint32_t kMinScreenedColumns = 5;

// (½ - γ)|c|², the part of a screening score that does not depend on the point. It is infinite for c ≥ k, so
// that padding is never the nearest.
inline float screen_constant(const ModelView& centroids, uint32_t c, float rounding) {
  if (c >= centroids.k) return INFINITY;
  double squares = 0;
  for (uint32_t j = 0; j < centroids.d; ++j) squares += double{centroids.mean(c)[j]} * centroids.mean(c)[j];
  return static_cast<float>((0.5 - rounding) * squares);
}

// A centroid whose screening score is above `best` by more than this is farther by direct differences too. It
// takes the constant of the centroid that has `best`, and |x|² as `squares`. The last term covers products
// that underflow.
KSTEP_HD float ambiguous_gap(float rounding, float constant, float best, float squares) {
  return 2.02F * rounding * (2 * constant + squares + best) + 1e-30F;
}

// Whether direct differences are sure to find the centroid with the lowest of the two lowest screening
// scores.
KSTEP_HD bool is_unambiguous(float rounding, float constant, float best, float second, float squares) {
  return second - best > ambiguous_gap(rounding, constant, best, squares);
}

}  // namespace kstep
