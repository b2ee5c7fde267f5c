// What one point adds to the moments of one component, which a lane holds in its registers.
#pragma once

#include "engine/backends/float32/formulas.h"

namespace kstep::cuda {

// `sums` is laid out as TotalsLayout says, for kColumns columns. `assigned` is 1 if the component is the
// point's likeliest, and `y` is the whitened offset.
template <bool kFull, typename Sum, uint32_t kColumns>
__device__ void add_point_moments(Sum assigned, Sum responsibility, const float (&y)[kColumns], Sum* sums) {
  sums[TotalsLayout::kSizeAt] += assigned;
  sums[TotalsLayout::kMassAt] += responsibility;
#pragma unroll
  for (uint32_t i = 0; i < kColumns; ++i) {
    const Sum weighted = responsibility * y[i];
    sums[TotalsLayout::kFirstMomentsAt + i] += weighted;
#pragma unroll
    for (uint32_t j = i; j < (kFull ? kColumns : i + 1); ++j) {
      Sum& sum = sums[TotalsLayout::second_moments_at(kColumns) + (kFull ? triangle(j) + i : i)];
      sum = fma(weighted, Sum{y[j]}, sum);
    }
  }
}

}  // namespace kstep::cuda
