// Sorts values with vector instructions, several times as fast as std::sort.
#pragma once

#include <span>

namespace kstep {

// Into ascending order. None may be NaN.
void sort_values(std::span<double> values);

// Of an even number of values, the lower of the middle two. There must be at least one.
inline double lower_median(std::span<const double> sorted) { return sorted[(sorted.size() - 1) / 2]; }

}  // namespace kstep
