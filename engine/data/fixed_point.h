// Coordinates as integers, so that their sums are exact and do not depend on the order of addition.
#pragma once

#include <cmath>
#include <cstdint>

#include "engine/base/host_device.h"

namespace kstep {

// A coordinate, or a sum of them, as a whole number of quanta. A column's *quantum* is about 2^-36 of its
// typical standard deviation. One coordinate is under 2^93 quanta, so 2^32 of them add up without overflow.
using Fixed = __int128_t;

// A value is *narrow* below this many quanta: a whole block of such values adds up in 64 bits. Only far
// outliers exceed it.
constexpr float kNarrowQuanta = 0x1p54F;

KSTEP_HD bool is_narrow(float quanta) { return fabsf(quanta) < kNarrowQuanta; }

// `quanta` is a coordinate times its column's `quanta_per_unit`: a power of two, so the product is exact.
KSTEP_HD Fixed to_fixed(float quanta) {
  if (is_narrow(quanta)) return llrintf(quanta);
  const float high = truncf(quanta * 0x1p-48F);  // two parts, each of which fits 64 bits
  return Fixed{llrintf(high)} * (Fixed{1} << 48) + llrintf(quanta - high * 0x1p48F);
}

}  // namespace kstep
