// A 256-bit integer, wide enough for exact sums of squared fixed-point coordinates.
#include "engine/data/wide_integer.h"

namespace kstep {

void WideInteger::add_product(Fixed a, Fixed b) {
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

WideInteger& WideInteger::operator+=(const WideInteger& other) {
  low_ += other.low_;
  high_ += other.high_ + (low_ < other.low_ ? 1 : 0);
  return *this;
}

double WideInteger::to_double() const {
  return static_cast<double>(high_) * 0x1p128 + static_cast<double>(low_);
}

}  // namespace kstep
