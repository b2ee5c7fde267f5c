// Sorts values with vector instructions, several times as fast as std::sort.
#pragma once

#include <span>

namespace kstep {

// Into ascending order. None may be NaN.
void sort_values(std::span<double> values);

}  // namespace kstep
