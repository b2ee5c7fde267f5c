// The linear algebra of small square matrices.
//
// Every M-step takes several factorisations and products for each component. They are written here as linear
// combinations of rows, which the compiler vectorises without reordering any sum, so every processor gives
// the same bits. Eigen's vector code does reorder, and its scalar code takes longer than a whole pass on a
// GPU.
#include "engine/data/linalg.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "engine/base/vector_clones.h"

#define EIGEN_DONT_VECTORIZE
#define EIGEN_NO_CPUID
#define EIGEN_NO_DEBUG
#include <Eigen/Eigenvalues>

namespace kstep {
namespace {

// Left to itself, g++ vectorises the loops below across the rows, which is several times slower.
using Quad [[gnu::vector_size(4 * sizeof(double))]] = double;

// The work of combine_rows for as many whole runs of kQuads quads as there are from `begin` on, which it
// advances.
template <size_t kQuads>
void combine_quads(const double* factors, const double* rows, size_t count, size_t d, size_t& begin,
                   size_t end, double* out) {
  for (; begin + 4 * kQuads <= end; begin += 4 * kQuads) {
    Quad sums[kQuads] = {};
    for (size_t t = 0; t < count; ++t) {
#pragma GCC unroll 8
      for (size_t i = 0; i < kQuads; ++i) {
        Quad values;
        std::memcpy(&values, &rows[t * d + begin + 4 * i], sizeof values);
        sums[i] += factors[t] * values;
      }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < kQuads; ++i) std::memcpy(out + begin + 4 * i, &sums[i], sizeof(Quad));
  }
}

// Sets out[j], for j in [begin, end), to the sum over t below `count` of factors[t] * rows[t][j]. Rows have d
// values. It takes several quads at once, so that no addition waits for the one before.
KSTEP_VECTOR_CLONES void combine_rows(const double* factors, const double* rows, size_t count, size_t d,
                                      size_t begin, size_t end, double* out) {
  combine_quads<8>(factors, rows, count, d, begin, end, out);
  combine_quads<4>(factors, rows, count, d, begin, end, out);
  combine_quads<2>(factors, rows, count, d, begin, end, out);
  combine_quads<1>(factors, rows, count, d, begin, end, out);
  for (size_t j = begin; j < end; ++j) {
    double sum = 0;
    for (size_t t = 0; t < count; ++t) sum += factors[t] * rows[t * d + j];
    out[j] = sum;
  }
}

// The end of the group of four columns that holds `column`. Computing a few entries beyond a triangle's
// diagonal is quicker than handling its edge one entry at a time.
size_t padded_end(size_t column, size_t d) { return std::min(d, column / 4 * 4 + 4); }

// One past the last value of a row that is not zero.
size_t nonzero_length(const double* row, size_t d) {
  while (d > 0 && row[d - 1] == 0) --d;
  return d;
}

}  // namespace

std::optional<Matrix> cholesky(MatrixView a, size_t d) {
  Matrix lower(d * d);
  Matrix columns(d * d);  // its transpose
  for (size_t j = 0; j < d; ++j) {
    double* column = &columns[j * d];
    combine_rows(&lower[j * d], columns.data(), j, d, j / 4 * 4, d, column);
    const double pivot = std::sqrt(a[j * d + j] - column[j]);
    // An entry that is not finite soon reaches a pivot, so this test covers it too.
    if (!(pivot > 0) || std::isinf(pivot)) return std::nullopt;
    lower[j * d + j] = pivot;
    for (size_t i = j + 1; i < d; ++i) {
      column[i] = (a[i * d + j] - column[i]) / pivot;
      lower[i * d + j] = column[i];
    }
  }
  return lower;
}

Matrix invert_lower(MatrixView lower, size_t d) {
  Matrix inverse(d * d);
  for (size_t i = 0; i < d; ++i) {
    double* row = &inverse[i * d];
    combine_rows(&lower[i * d], inverse.data(), i, d, 0, padded_end(i, d), row);
    row[i] = 1 / lower[i * d + i];
    for (size_t j = 0; j < i; ++j) row[j] *= -row[i];
  }
  return inverse;
}

std::optional<Matrix> invert_positive(MatrixView matrix, size_t d) {
  const std::optional<Matrix> lower = cholesky(matrix, d);
  if (!lower) return std::nullopt;
  const Matrix whitening = invert_lower(*lower, d);
  Matrix inverse(d * d);
  for (size_t at = 0; at < d * d; ++at) {
    for (size_t i = 0; i < d; ++i) inverse[at] += whitening[i * d + at / d] * whitening[i * d + at % d];
  }
  return inverse;
}

Matrix congruence(MatrixView a, MatrixView m, size_t d) {
  Matrix half(d * d);  // m aᵀ
  Matrix whole(d * d);
  for (size_t i = 0; i < d; ++i) {
    combine_rows(&a[i * d], m.data(), nonzero_length(&a[i * d], d), d, 0, d, &whole[i * d]);
    for (size_t j = 0; j < d; ++j) half[j * d + i] = whole[i * d + j];
  }
  for (size_t i = 0; i < d; ++i) {
    combine_rows(&a[i * d], half.data(), nonzero_length(&a[i * d], d), d, 0, padded_end(i, d), &whole[i * d]);
    for (size_t j = 0; j < i; ++j) whole[j * d + i] = whole[i * d + j];
  }
  return whole;
}

double congruence_trace(MatrixView lower, MatrixView m, size_t d) {
  std::vector<double> row(d);  // of lower × m, as far as the diagonal
  std::vector<double> sums(d);
  for (size_t i = 0; i < d; ++i) {
    combine_rows(&lower[i * d], m.data(), i + 1, d, 0, padded_end(i, d), row.data());
    for (size_t j = 0; j <= i; ++j) sums[j] += row[j] * lower[i * d + j];
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

Spectrum spectrum_of(MatrixView symmetric, size_t d) {
  const auto size = static_cast<Eigen::Index>(d);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::Map<const Eigen::MatrixXd>(symmetric.data(), size, size));
  Spectrum spectrum;
  for (Eigen::Index i = solver.eigenvalues().size() - 1; i >= 0; --i) {
    spectrum.values.push_back(solver.eigenvalues()[i]);
    const double* vector = &solver.eigenvectors()(0, i);
    spectrum.vectors.insert(spectrum.vectors.end(), vector, vector + d);
  }
  return spectrum;
}

}  // namespace kstep
