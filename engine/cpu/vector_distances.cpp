// Squared distances over a block, in the order of operations that formulas.h lays down.
#include "engine/cpu/vector_kernels.h"

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)  // they cannot fuse, so they would gain nothing
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/vector_distances.cpp"
#include <hwy/foreach_target.h>

#include "engine/cpu/vector_setup-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

HWY_INLINE Vector add_square(const float* values, Vector centre, Vector sum) {
  const Vector offset = hn::Sub(load(values), centre);
  return fused(offset, offset, sum);
}

HWY_INLINE void keep_nearer(Vector distance, Vector cluster, Vector& least, Vector& label) {
  label = hn::IfThenElse(hn::Lt(distance, least), cluster, label);
  least = hn::Min(least, distance);
}

// Four vectors at a time, so that the chains of fused adds overlap.
void find_nearest(const float* block, const ModelView& centres, Candidates candidates, BlockLabels& labels,
                  BlockFloats& distances) {
  const size_t lanes = hn::Lanes(Floats());
  const uint32_t d = centres.d;
  for (size_t i = 0; i < kBlockPoints; i += 4 * lanes) {
    Vector least0 = splat(INFINITY), least1 = least0, least2 = least0, least3 = least0;
    Vector label0 = splat(0), label1 = label0, label2 = label0, label3 = label0;
    for (const uint16_t c : candidates) {
      Vector sum0 = splat(0), sum1 = sum0, sum2 = sum0, sum3 = sum0;
      for (size_t j = 0; j < d; ++j) {
        const float* column = block + j * kBlockPoints + i;
        const Vector centre = splat(centres.values[size_t{c} * d + j]);
        sum0 = add_square(column, centre, sum0);
        sum1 = add_square(column + lanes, centre, sum1);
        sum2 = add_square(column + 2 * lanes, centre, sum2);
        sum3 = add_square(column + 3 * lanes, centre, sum3);
      }
      const Vector cluster = splat(c);
      keep_nearer(sum0, cluster, least0, label0);
      keep_nearer(sum1, cluster, least1, label1);
      keep_nearer(sum2, cluster, least2, label2);
      keep_nearer(sum3, cluster, least3, label3);
    }
    store(least0, &distances[i]);
    store(least1, &distances[i + lanes]);
    store(least2, &distances[i + 2 * lanes]);
    store(least3, &distances[i + 3 * lanes]);
    hn::StoreU(hn::ConvertTo(Ints(), label0), Ints(), &labels[i]);
    hn::StoreU(hn::ConvertTo(Ints(), label1), Ints(), &labels[i + lanes]);
    hn::StoreU(hn::ConvertTo(Ints(), label2), Ints(), &labels[i + 2 * lanes]);
    hn::StoreU(hn::ConvertTo(Ints(), label3), Ints(), &labels[i + 3 * lanes]);
  }
}

float lower_gaps(const float* block, uint32_t d, const float* centre, const float* gaps, float* lowered) {
  Vector total = splat(0);
  for (size_t i = 0; i < kBlockPoints; i += hn::Lanes(Floats())) {
    Vector sum = splat(0);
    for (size_t j = 0; j < d; ++j) sum = add_square(block + j * kBlockPoints + i, splat(centre[j]), sum);
    sum = hn::Min(sum, load(gaps + i));
    store(sum, lowered + i);
    total = hn::Add(total, sum);
  }
  return sum_of(total);
}

}  // namespace kstep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep::cpu {

HWY_EXPORT(find_nearest);
HWY_EXPORT(lower_gaps);

void find_nearest(const float* block, const ModelView& centres, Candidates candidates, BlockLabels& labels,
                  BlockFloats& distances) {
  HWY_DYNAMIC_DISPATCH(find_nearest)(block, centres, candidates, labels, distances);
}

float lower_gaps(const float* block, uint32_t d, const float* centre, const float* gaps, float* lowered) {
  return HWY_DYNAMIC_DISPATCH(lower_gaps)(block, d, centre, gaps, lowered);
}

}  // namespace kstep::cpu
#endif
