// Round values along an axis, in the file's units.
#pragma once

#include <string>
#include <vector>

#include "engine/data/planes/plane.h"

namespace kstep {

struct Tick {
  double coordinate;  // in the plane
  std::string label;
};

// With the typographic minus in place of each hyphen.
std::string with_minus_signs(std::string text);
// A number of a `size` under 10,000 may be a year, which has no comma.
std::string without_comma_if_year(std::string text, double size);

// The least of 1, 2 or 5 times a power of ten that is at least `least`, which must be positive.
double round_interval(double least);

// Between two coordinates, at least `spacing` apart: multiples of 1, 2 or 5 times a power of ten.
std::vector<Tick> ticks_for(const Axis& axis, double from, double to, double spacing);

}  // namespace kstep
