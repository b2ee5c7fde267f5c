// Sorts values with vector instructions, through Highway.
#include "engine/data/sorting.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <cstdint>
#include <vector>

namespace kstep {
namespace {

// Turns the bits of a double into an integer that has the same order, and back. As integers, zeros of both
// signs and subnormal numbers are sorted in the same way by every instruction set.
int64_t flipped_if_negative(int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

}  // namespace

void sort_values(std::span<double> values) {
  std::vector<int64_t> keys(values.size());
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = flipped_if_negative(std::bit_cast<int64_t>(values[i]));
  if (keys.size() > 1) hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  for (size_t i = 0; i < keys.size(); ++i) values[i] = std::bit_cast<double>(flipped_if_negative(keys[i]));
}

}  // namespace kstep
