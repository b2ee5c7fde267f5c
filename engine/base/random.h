// Counter-based random numbers: the same on every back end and machine, in any order of evaluation.
#pragma once

#include <cmath>
#include <cstdint>

#include "engine/base/host_device.h"

namespace kstep {

// The logarithm of mantissa × 2^exponent, for a mantissa from √½ to √2.
KSTEP_HD double log_of_parts(double mantissa, double exponent) {
  const double s = (mantissa - 1) / (mantissa + 1);  // log m = 2 (s + s³/3 + s⁵/5 + …), with |s| < 0.172
  const double s2 = s * s;
  const double s4 = s2 * s2;
  const double even = 1 + s4 * (1.0 / 5 + s4 * (1.0 / 9 + s4 * (1.0 / 13 + s4 * (1.0 / 17))));
  const double odd = 1.0 / 3 + s4 * (1.0 / 7 + s4 * (1.0 / 11 + s4 * (1.0 / 15 + s4 * (1.0 / 19))));
  return exponent * 0.6931471805599453 + 2 * s * (even + s2 * odd);
}

// The natural logarithm of a positive number. It uses only exactly rounded operations, so its result has the
// same bits with every maths library.
KSTEP_HD double portable_log(double x) {
  int exponent = 0;
  double mantissa = frexp(x, &exponent);
  if (mantissa < 0.7071067811865476) {
    mantissa *= 2;
    --exponent;
  }
  return log_of_parts(mantissa, exponent);
}

// A sequence that can be read at any position: SplitMix64, keyed.
class Random {
 public:
  KSTEP_HD explicit Random(uint64_t seed) : key_(mix(seed + kGolden)) {}

  // An independent sequence for a sub-task.
  KSTEP_HD Random branch(uint64_t tag) const { return Random(key_ ^ mix(tag + 1)); }

  KSTEP_HD uint64_t bits(uint64_t position) const { return mix(key_ + position * kGolden); }

  // In the open interval (0, 1).
  KSTEP_HD double uniform(uint64_t position) const {
    return (static_cast<double>(static_cast<int64_t>(bits(position) >> 12)) + 0.5) * 0x1p-52;
  }

  // In [0, limit).
  KSTEP_HD uint64_t below(uint64_t position, uint64_t limit) const {
    return static_cast<uint64_t>((static_cast<__uint128_t>(bits(position)) * limit) >> 64);
  }

 private:
  static constexpr uint64_t kGolden = 0x9E3779B97F4A7C15;

  KSTEP_HD static uint64_t mix(uint64_t z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
  }

  uint64_t key_;
};

}  // namespace kstep
