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

// The least of 1, 2 or 5 times a power of ten that is at least `least`, which must be positive.
double round_interval(double least);

// Between two coordinates, at least `spacing` apart: multiples of 1, 2 or 5 times a power of ten.
std::vector<Tick> ticks_for(const Axis& axis, double from, double to, double spacing);

}  // namespace kstep
