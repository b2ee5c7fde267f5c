// Fast reads of the usual array: float32 or float64 values in this machine's byte order, row after row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace kstep::formats {

// It does not own the values, which need not be aligned.
struct FloatMatrix {
  const char* values = nullptr;
  size_t width = 0;
  size_t value_size = 0;  // 4 or 8
};

// As Table::Reader does.
void read_columns(const FloatMatrix& matrix, std::span<const size_t> columns, uint64_t first, size_t count,
                  double* out);

// Whether `count` rows from `first` on hold no NaN and no infinity.
bool are_finite(const FloatMatrix& matrix, uint64_t first, size_t count);

// Infinity less itself is NaN, and so is missing.
template <class T>
T finite_or_nan(const char* cell) {
  T value;
  std::memcpy(&value, cell, sizeof(T));
  return value + (value - value);  // NOLINT(misc-redundant-expression)
}

}  // namespace kstep::formats
