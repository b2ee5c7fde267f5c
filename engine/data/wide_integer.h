// A 256-bit integer, wide enough for exact sums of squared fixed-point coordinates.
#pragma once

#include "engine/data/fixed_point.h"

namespace kstep {

// Two's complement: a term may be negative as long as the total is not.
class WideInteger {
 public:
  void add_product(Fixed a, Fixed b);  // adds a × b
  WideInteger& operator+=(const WideInteger& other);
  double to_double() const;

 private:
  __uint128_t low_ = 0;
  __uint128_t high_ = 0;
};

}  // namespace kstep
