// The linear algebra of small square matrices, stored by rows. The only user of Eigen.
#pragma once

#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace kstep {

using Matrix = std::vector<double>;
using MatrixView = std::span<const double>;

inline double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

inline void add_multiple(std::span<double> sum, double factor, std::span<const double> term) {
  for (size_t j = 0; j < sum.size(); ++j) sum[j] += factor * term[j];
}

// The lower-triangular L with L Lᵀ = a, if `a` is positive definite.
std::optional<Matrix> cholesky(MatrixView a, size_t d);
Matrix invert_lower(MatrixView lower, size_t d);
// Empty unless the d × d matrix is positive definite.
std::optional<Matrix> invert_positive(MatrixView matrix, size_t d);

// The congruence transform a m aᵀ, where m is symmetric.
Matrix congruence(MatrixView a, MatrixView m, size_t d);
// The trace of that, for a lower-triangular matrix.
double congruence_trace(MatrixView lower, MatrixView m, size_t d);

// The eigenvalues and eigenvectors of a symmetric matrix.
struct Spectrum {
  std::vector<double> values;  // descending
  Matrix vectors;              // one to a row
};
Spectrum spectrum_of(MatrixView symmetric, size_t d);

}  // namespace kstep
