// A 256-bit integer, wide enough for exact sums of squared fixed-point coordinates.
#pragma once

#include "engine/data/fixed_point.h"

namespace kstep {

// Two's complement: a term may be negative as long as the total is not.
class WideInteger {
 public:
  // Adds a × b.
  KSTEP_HD void add_product(Fixed a, Fixed b) {
    // Long multiplication, with digits of 64 bits.
    using Half = __uint128_t;
    const Half a_low = static_cast<uint64_t>(a);
    const Half a_high = static_cast<Half>(a) >> 64;
    const Half b_low = static_cast<uint64_t>(b);
    const Half b_high = static_cast<Half>(b) >> 64;
    const Half middle =
        (a_low * b_low >> 64) + static_cast<uint64_t>(a_low * b_high) + static_cast<uint64_t>(a_high * b_low);
    WideInteger product;
    product.low_ = static_cast<Half>(a) * static_cast<Half>(b);
    product.high_ = a_high * b_high + (a_low * b_high >> 64) + (a_high * b_low >> 64) + (middle >> 64);
    // Read as unsigned, a negative factor is 2^128 too large.
    if (a < 0) product.high_ -= static_cast<Half>(b);
    if (b < 0) product.high_ -= static_cast<Half>(a);
    *this += product;
  }

  KSTEP_HD WideInteger& operator+=(const WideInteger& other) {
    low_ += other.low_;
    high_ += other.high_ + (low_ < other.low_ ? 1 : 0);
    return *this;
  }

  double to_double() const { return static_cast<double>(high_) * 0x1p128 + static_cast<double>(low_); }

 private:
  __uint128_t low_ = 0;
  __uint128_t high_ = 0;
};

}  // namespace kstep
