// Fast reads of the usual array: float32 or float64 values in this machine's byte order, row after row.
#include "engine/formats/binary/float_matrix.h"

#include <cmath>
#include <cstring>

#include "engine/base/vector_clones.h"

namespace kstep::formats {
namespace {

constexpr size_t kCacheLine = 64;

// Takes a few rows at a time, which stay in the cache while each of their columns is read. A column of such a
// band has the size of a cache line, so each column can prefetch one line of the next band.
template <class T>
void transpose(const char* rows, size_t width, std::span<const size_t> columns, size_t count,
               double* __restrict out) {
  constexpr size_t kBandRows = kCacheLine / sizeof(T);
  const size_t stride = width * sizeof(T);
  const size_t lookahead = (1 + 32 / width) * kBandRows;
  size_t row = 0;
  for (; row + kBandRows <= count; row += kBandRows) {
    const char* band = rows + row * stride;
    const char* later = row + lookahead + kBandRows <= count ? band + lookahead * stride : band;
    for (size_t c = 0; c < columns.size(); ++c) {
      __builtin_prefetch(later + columns[c] * kCacheLine, 0, 2);
      const char* cells = band + columns[c] * sizeof(T);
      for (size_t i = 0; i < kBandRows; ++i) out[c * count + row + i] = finite_or_nan<T>(cells + i * stride);
    }
  }
  for (; row < count; ++row) {
    for (size_t c = 0; c < columns.size(); ++c)
      out[c * count + row] = finite_or_nan<T>(rows + row * stride + columns[c] * sizeof(T));
  }
}

template <class T>
bool all_finite(const char* cells, size_t count) {
  int missing = 0;
  for (size_t i = 0; i < count; ++i) missing |= std::isnan(finite_or_nan<T>(cells + i * sizeof(T))) ? 1 : 0;
  return missing == 0;
}

}  // namespace

KSTEP_VECTOR_CLONES void read_columns(const FloatMatrix& matrix, std::span<const size_t> columns,
                                      uint64_t first, size_t count, double* out) {
  const char* rows = matrix.values + first * matrix.width * matrix.value_size;
  if (matrix.value_size == sizeof(float)) return transpose<float>(rows, matrix.width, columns, count, out);
  transpose<double>(rows, matrix.width, columns, count, out);
}

KSTEP_VECTOR_CLONES bool are_finite(const FloatMatrix& matrix, uint64_t first, size_t count) {
  const char* rows = matrix.values + first * matrix.width * matrix.value_size;
  return matrix.value_size == sizeof(float) ? all_finite<float>(rows, count * matrix.width)
                                            : all_finite<double>(rows, count * matrix.width);
}

}  // namespace kstep::formats
