// What a sample of a column shows about its values, beyond their centre and spread.
#pragma once

#include <optional>
#include <span>

#include "engine/data/survey.h"

namespace kstep {

// All values are in the file's units.
struct ColumnShape {
  double least = 0;  // of the whole column

  // A *tight group* is a set of different values that are far closer to one another than to any other value.
  // This is the width of the narrowest, if there is one.
  std::optional<double> tightest_width;
  // Whether float32 would keep fewer than 12 bits of the differences within some tight group.
  bool needs_double = false;

  // The least or the greatest value, if it is round and lies far from the rest, as a code for "missing" does.
  // The sample cannot tell whether it repeats. In a dataset, it is the value before any transform.
  std::optional<double> suspected_code;

  // If a long tail holds most of the variance: the value beyond which 5% of the rows lie.
  std::optional<double> tail_start;
  double tail_share = 0;  // of the variance, in the farthest 1% of the rows
};

// Whether a column's values differ by rounding errors at most, as 0.3 and 0.1 + 0.2 do.
bool is_constant(const ColumnSpread& spread);

// `sorted` is an ascending sample of the column, and `spread` describes all of it. Points are stored as their
// offsets from `centre`.
ColumnShape shape_of(std::span<const double> sorted, const ColumnSpread& spread, double centre);

}  // namespace kstep
