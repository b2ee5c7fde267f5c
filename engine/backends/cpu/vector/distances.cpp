// Squared distances over a block, in the order of operations of formulas.h.
#include "engine/backends/cpu/vector/kernels.h"
#include "engine/backends/cpu/vector/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/backends/cpu/vector/distances.cpp"
#include <hwy/foreach_target.h>

#include "engine/backends/cpu/vector/setup-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

HWY_INLINE Vector add_square(const float* values, Vector centroid, Vector sum) {
  const Vector offset = hn::Sub(load(values), centroid);
  return fused(offset, offset, sum);
}

// Takes four vectors of points at a time, so that no fused multiply-add waits for the one before it.
void find_nearest(const float* block, const ModelView& centroids, Candidates candidates, BlockLabels& labels,
                  BlockFloats& distances) {
  constexpr size_t kVectors = 4;
  const uint32_t d = centroids.d;
  for (size_t i = 0; i < kBlockPoints; i += kVectors * kLanes) {
    Vector least[kVectors];
    Vector label[kVectors];
    KSTEP_UNROLL
    for (size_t v = 0; v < kVectors; ++v) {
      least[v] = splat(INFINITY);
      label[v] = splat(0);
    }
    for (const uint16_t c : candidates) {
      Vector sums[kVectors] = {splat(0), splat(0), splat(0), splat(0)};
      for (size_t j = 0; j < d; ++j) {
        const float* column = block + j * kBlockPoints + i;
        const Vector centroid = splat(centroids.values[size_t{c} * d + j]);
        KSTEP_UNROLL
        for (size_t v = 0; v < kVectors; ++v) sums[v] = add_square(column + v * kLanes, centroid, sums[v]);
      }
      const Vector cluster = splat(c);
      KSTEP_UNROLL
      for (size_t v = 0; v < kVectors; ++v) keep_nearer(sums[v], cluster, least[v], label[v]);
    }
    KSTEP_UNROLL
    for (size_t v = 0; v < kVectors; ++v) {
      store(least[v], &distances[i + v * kLanes]);
      hn::StoreU(hn::ConvertTo(Ints(), label[v]), Ints(), &labels[i + v * kLanes]);
    }
  }
}

// A small matrix product: kScreenWidth centroids by two vectors of points stay in registers while the columns
// stream past. `strip` holds the negated coordinates, kStrip for each column.
HWY_INLINE void screen_strip(const float* strip, const Screen& centroids, LowestTwo (&lowest)[2]) {
  for (uint32_t base = 0; base < centroids.k; base += kScreenWidth) {
    const float* row = &centroids.values[size_t{base} * (centroids.d + 1)];
    Vector scores[kScreenWidth][2];
    KSTEP_UNROLL
    for (size_t c = 0; c < kScreenWidth; ++c) fill(scores[c], splat(row[c]));
    for (const float* x = strip; x != strip + centroids.d * kStrip; x += kStrip) {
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
      lowest[0].offer(scores[c][0], splat(static_cast<float>(base + c)));
      lowest[1].offer(scores[c][1], splat(static_cast<float>(base + c)));
    }
  }
}

void screen_block(const float* block, const Screen& centroids, float* scratch, BlockLabels& labels) {
  const size_t d = centroids.d;
  BlockFloats best, second, squares;
  for (size_t i = 0; i < kBlockPoints; i += kStrip) {
    // The strip is negated, and made contiguous so that its columns do not evict one another from the cache.
    Vector sums[2] = {splat(0), splat(0)};
    for (size_t j = 0; j < d; ++j) {
      KSTEP_UNROLL
      for (size_t half = 0; half < 2; ++half) {
        const Vector x = load(block + j * kBlockPoints + i + half * kLanes);
        // Each load prefetches as much of the next block, in the order in which that lies in memory.
        __builtin_prefetch(block + (kBlockPoints + i) * d + j * kStrip + half * kLanes, 0, 2);
        sums[half] = hn::MulAdd(x, x, sums[half]);
        store(hn::Neg(x), scratch + j * kStrip + half * kLanes);
      }
    }
    const LowestTwo none{splat(INFINITY), splat(INFINITY), splat(0)};
    LowestTwo lowest[2] = {none, none};
    screen_strip(scratch, centroids, lowest);
    KSTEP_UNROLL
    for (size_t half = 0; half < 2; ++half) {
      const size_t at = i + half * kLanes;
      store(lowest[half].best, &best[at]);
      store(lowest[half].second, &second[at]);
      store(sums[half], &squares[at]);
      hn::StoreU(hn::ConvertTo(Ints(), lowest[half].label), Ints(), &labels[at]);
    }
  }
  for (size_t i = 0; i < kBlockPoints; ++i) {
    const float constant = centroids.values[centroids.index_of(labels[i])];
    if (!is_unambiguous(centroids.rounding, constant, best[i], second[i], squares[i])) labels[i] = kAmbiguous;
  }
}

float lower_distances(const float* block, uint32_t d, const float* centroid, const float* min_distances,
                      float* lowered) {
  Vector total = splat(0);
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    Vector sum = splat(0);
    for (size_t j = 0; j < d; ++j) sum = add_square(block + j * kBlockPoints + i, splat(centroid[j]), sum);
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
HWY_EXPORT(lower_distances);

Screen::Screen(const ModelView& centroids)
    : k(centroids.k), d(centroids.d), rounding(static_cast<float>(d + 4) * 0x1p-24F) {
  const uint32_t padded = (k + kScreenWidth - 1) / kScreenWidth * kScreenWidth;
  values.resize(index_of(padded));
  for (uint32_t c = 0; c < padded; ++c) {
    values[index_of(c)] = screen_constant(centroids, c, rounding);
    for (size_t j = 0; c < k && j < d; ++j)
      values[index_of(c) + (j + 1) * kScreenWidth] = centroids.mean(c)[j];
  }
}

void screen_block(const float* block, const Screen& centroids, float* scratch, BlockLabels& labels) {
  HWY_DYNAMIC_DISPATCH(screen_block)(block, centroids, scratch, labels);
}

void find_nearest(const float* block, const ModelView& centroids, Candidates candidates, BlockLabels& labels,
                  BlockFloats& distances) {
  HWY_DYNAMIC_DISPATCH(find_nearest)(block, centroids, candidates, labels, distances);
}

float lower_distances(const float* block, uint32_t d, const float* centroid, const float* min_distances,
                      float* lowered) {
  return HWY_DYNAMIC_DISPATCH(lower_distances)(block, d, centroid, min_distances, lowered);
}

}  // namespace kstep::cpu
#endif
