// Squared distances over a block, in the order of operations that formulas.h lays down.
#include "engine/backends/cpu/vector_kernels.h"
#include "engine/backends/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/backends/cpu/vector_distances.cpp"
#include <hwy/foreach_target.h>

#include "engine/backends/cpu/vector_setup-inl.h"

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
  const uint32_t d = centres.d;
  for (size_t i = 0; i < kBlockPoints; i += 4 * kLanes) {
    Vector least0 = splat(INFINITY), least1 = least0, least2 = least0, least3 = least0;
    Vector label0 = splat(0), label1 = label0, label2 = label0, label3 = label0;
    for (const uint16_t c : candidates) {
      Vector sum0 = splat(0), sum1 = sum0, sum2 = sum0, sum3 = sum0;
      for (size_t j = 0; j < d; ++j) {
        const float* column = block + j * kBlockPoints + i;
        const Vector centre = splat(centres.values[size_t{c} * d + j]);
        sum0 = add_square(column, centre, sum0);
        sum1 = add_square(column + kLanes, centre, sum1);
        sum2 = add_square(column + 2 * kLanes, centre, sum2);
        sum3 = add_square(column + 3 * kLanes, centre, sum3);
      }
      const Vector cluster = splat(c);
      keep_nearer(sum0, cluster, least0, label0);
      keep_nearer(sum1, cluster, least1, label1);
      keep_nearer(sum2, cluster, least2, label2);
      keep_nearer(sum3, cluster, least3, label3);
    }
    store(least0, &distances[i]);
    store(least1, &distances[i + kLanes]);
    store(least2, &distances[i + 2 * kLanes]);
    store(least3, &distances[i + 3 * kLanes]);
    hn::StoreU(hn::ConvertTo(Ints(), label0), Ints(), &labels[i]);
    hn::StoreU(hn::ConvertTo(Ints(), label1), Ints(), &labels[i + kLanes]);
    hn::StoreU(hn::ConvertTo(Ints(), label2), Ints(), &labels[i + 2 * kLanes]);
    hn::StoreU(hn::ConvertTo(Ints(), label3), Ints(), &labels[i + 3 * kLanes]);
  }
}

// The two lowest scores of a vector of points, and whose the lowest is.
struct Contest {
  HWY_INLINE void enter(Vector score, Vector cluster) {
    second = hn::Min(second, hn::Max(best, score));
    keep_nearer(score, cluster, best, label);
  }

  Vector best, second, label;
};

HWY_INLINE void screen_strip(const float* strip, const Screen& centres, Contest (&contests)[2]) {
  for (uint32_t base = 0; base < centres.k; base += kScreenWidth) {
    const float* row = &centres.values[size_t{base} * (centres.d + 1)];
    Vector scores[kScreenWidth][2];
    KSTEP_UNROLL
    for (size_t c = 0; c < kScreenWidth; ++c) scores[c][0] = scores[c][1] = splat(row[c]);
    for (const float* x = strip; x != strip + centres.d * kStrip; x += kStrip) {
      row += kScreenWidth;
      const Vector left = load(x);
      const Vector right = load(x + kLanes);
      KSTEP_UNROLL
      for (size_t c = 0; c < kScreenWidth; ++c) {
        scores[c][0] = fused(left, splat(row[c]), scores[c][0]);
        scores[c][1] = fused(right, splat(row[c]), scores[c][1]);
      }
    }
    KSTEP_UNROLL
    for (size_t c = 0; c < kScreenWidth; ++c) {
      contests[0].enter(scores[c][0], splat(static_cast<float>(base + c)));
      contests[1].enter(scores[c][1], splat(static_cast<float>(base + c)));
    }
  }
}

void screen_block(const float* block, const Screen& centres, float* scratch, BlockLabels& labels) {
  const size_t d = centres.d;
  BlockFloats best, second, squares;
  for (size_t i = 0; i < kBlockPoints; i += kStrip) {
    // The strip is negated, and made contiguous so that its columns do not evict one another from the cache.
    Vector sums[2] = {splat(0), splat(0)};
    for (size_t j = 0; j < d; ++j) {
      KSTEP_UNROLL
      for (size_t half = 0; half < 2; ++half) {
        const Vector x = load(block + j * kBlockPoints + i + half * kLanes);
        __builtin_prefetch(block + (kBlockPoints + i) * d + j * kStrip + half * kLanes, 0,
                           2);  // the next block
        sums[half] = hn::MulAdd(x, x, sums[half]);
        store(hn::Neg(x), scratch + j * kStrip + half * kLanes);
      }
    }
    const Contest open{splat(INFINITY), splat(INFINITY), splat(0)};
    Contest contests[2] = {open, open};
    screen_strip(scratch, centres, contests);
    KSTEP_UNROLL
    for (size_t half = 0; half < 2; ++half) {
      const size_t at = i + half * kLanes;
      store(contests[half].best, &best[at]);
      store(contests[half].second, &second[at]);
      store(sums[half], &squares[at]);
      hn::StoreU(hn::ConvertTo(Ints(), contests[half].label), Ints(), &labels[at]);
    }
  }
  for (size_t i = 0; i < kBlockPoints; ++i) {
    const float constant = centres.values[centres.place_of(labels[i])];
    if (!is_clear(centres.rounding, constant, best[i], second[i], squares[i])) labels[i] = kInDoubt;
  }
}

float lower_gaps(const float* block, uint32_t d, const float* centre, const float* min_distances,
                 float* lowered) {
  Vector total = splat(0);
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    Vector sum = splat(0);
    for (size_t j = 0; j < d; ++j) sum = add_square(block + j * kBlockPoints + i, splat(centre[j]), sum);
    sum = hn::Min(sum, load(min_distances + i));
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
HWY_EXPORT(screen_block);
HWY_EXPORT(lower_gaps);

Screen::Screen(const ModelView& centres)
    : k(centres.k), d(centres.d), rounding(static_cast<float>(d + 4) * 0x1p-24F) {
  const uint32_t padded = (k + kScreenWidth - 1) / kScreenWidth * kScreenWidth;
  values.resize(place_of(padded));
  for (uint32_t c = 0; c < padded; ++c) {
    values[place_of(c)] = screen_constant(centres, c, rounding);
    for (size_t j = 0; c < k && j < d; ++j) values[place_of(c) + (j + 1) * kScreenWidth] = centres.mean(c)[j];
  }
}

void screen_block(const float* block, const Screen& centres, float* scratch, BlockLabels& labels) {
  HWY_DYNAMIC_DISPATCH(screen_block)(block, centres, scratch, labels);
}

void find_nearest(const float* block, const ModelView& centres, Candidates candidates, BlockLabels& labels,
                  BlockFloats& distances) {
  HWY_DYNAMIC_DISPATCH(find_nearest)(block, centres, candidates, labels, distances);
}

float lower_gaps(const float* block, uint32_t d, const float* centre, const float* min_distances,
                 float* lowered) {
  return HWY_DYNAMIC_DISPATCH(lower_gaps)(block, d, centre, min_distances, lowered);
}

}  // namespace kstep::cpu
#endif
