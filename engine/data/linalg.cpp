// The linear algebra of small square matrices, through Eigen.
#include "engine/data/linalg.h"

// Scalar code gives the same bits on every processor, and compiles in half the time.
#define EIGEN_DONT_VECTORIZE
#define EIGEN_NO_CPUID
#define EIGEN_NO_DEBUG
#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace kstep {
namespace {

using Dense = Eigen::MatrixXd;

// Eigen stores by columns, so these two transpose.
Dense load(MatrixView values, size_t d) {
  const auto size = static_cast<Eigen::Index>(d);
  return Eigen::Map<const Dense>(values.data(), size, size).transpose();
}

Matrix store(const Dense& matrix) {
  const Dense by_rows = matrix.transpose();
  return {by_rows.data(), by_rows.data() + by_rows.size()};
}

}  // namespace

std::optional<Matrix> cholesky(MatrixView a, size_t d) {
  const Eigen::LLT<Dense> factors(load(a, d));
  const Dense lower = factors.matrixL();
  if (factors.info() != Eigen::Success || !lower.allFinite()) return std::nullopt;
  return store(lower);
}

Matrix invert_lower(MatrixView lower, size_t d) {
  const Dense matrix = load(lower, d);
  Dense inverse = Dense::Identity(matrix.rows(), matrix.cols());
  matrix.triangularView<Eigen::Lower>().solveInPlace(inverse);
  return store(inverse);
}

Matrix congruence(MatrixView a, MatrixView m, size_t d) {
  const Dense outer = load(a, d);
  const Dense half = outer * load(m, d);
  const Dense whole = half * outer.transpose();
  return store((whole + whole.transpose()) / 2);
}

Spectrum spectrum_of(MatrixView symmetric, size_t d) {
  const Eigen::SelfAdjointEigenSolver<Dense> solver(load(symmetric, d));
  Spectrum spectrum;
  for (Eigen::Index i = solver.eigenvalues().size() - 1; i >= 0; --i) {
    spectrum.values.push_back(solver.eigenvalues()[i]);
    const double* vector = &solver.eigenvectors()(0, i);
    spectrum.vectors.insert(spectrum.vectors.end(), vector, vector + d);
  }
  return spectrum;
}

}  // namespace kstep
