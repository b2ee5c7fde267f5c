// The inverse of a small positive-definite matrix.
#pragma once

#include "engine/data/linalg.h"

namespace kstep::check {

// Empty unless the d × d matrix is positive definite.
inline std::optional<Matrix> invert_positive(MatrixView matrix, size_t d) {
  const std::optional<Matrix> lower = cholesky(matrix, d);
  if (!lower) return std::nullopt;
  const Matrix whitening = invert_lower(*lower, d);
  Matrix inverse(d * d);
  for (size_t at = 0; at < d * d; ++at) {
    for (size_t i = 0; i < d; ++i) inverse[at] += whitening[i * d + at / d] * whitening[i * d + at % d];
  }
  return inverse;
}

}  // namespace kstep::check
