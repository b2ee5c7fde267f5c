// The inner loops of kmeans_bounded.cpp. Here a lane holds a centroid, so any few points of a block can be
// measured without the others. Distances follow the order of operations of formulas.h.
#include "engine/backends/cpu/vector/rows.h"

#include <algorithm>
#include <cfloat>

#include "engine/backends/cpu/vector/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/backends/cpu/vector/rows.cpp"
#include <hwy/foreach_target.h>

#include "engine/backends/cpu/vector/setup-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

uint32_t lane_count() { return kLanes; }

// Separating the even elements from the odd ones rotates the bits of each element's index by one place.
// After log2(kLanes) rounds, those of the row and the column have changed places.
HWY_INLINE void transpose([[maybe_unused]] Vector (&square)[kLanes]) {
#if HWY_TARGET != HWY_SCALAR
  KSTEP_UNROLL
  for (size_t width = 1; width < kLanes; width *= 2) {
    Vector next[kLanes];
    KSTEP_UNROLL
    for (size_t i = 0; i < kLanes / 2; ++i) {
      next[i] = hn::ConcatEven(Floats(), square[2 * i + 1], square[2 * i]);
      next[kLanes / 2 + i] = hn::ConcatOdd(Floats(), square[2 * i + 1], square[2 * i]);
    }
    KSTEP_UNROLL
    for (size_t i = 0; i < kLanes; ++i) square[i] = next[i];
  }
#endif
}

void copy_to_rows(const float* block, BlockRows& rows) {
  const size_t d = rows.d;
  const size_t stride = rows.stride;
  for (size_t next = 0; next < d; next += kLanes) {
    const size_t j = std::min(next, d - kLanes);  // the last square may overlap the one before it
    for (size_t i = 0; i < kBlockPoints; i += kLanes) {
      Vector square[kLanes];
      KSTEP_UNROLL
      for (size_t v = 0; v < kLanes; ++v) {
        square[v] = load(block + (j + v) * kBlockPoints + i);
        // Each load prefetches as much of the next columns, in the order in which they lie in memory.
        __builtin_prefetch(block + (j + kLanes) * kBlockPoints + (i + v) * kLanes, 0, 2);
      }
      transpose(square);
      float* to = rows.row(i) + j;
      KSTEP_UNROLL
      for (size_t v = 0; v < kLanes; ++v) store(square[v], to + v * stride);
    }
  }
}

void loosen(float* bounds, float drift, BlockFloats& least) {
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    const Vector bound = hn::Mul(hn::Sub(load(bounds + i), splat(drift)), splat(1 - 2 * FLT_EPSILON));
    store(bound, bounds + i);
    store(hn::Min(bound, load(&least[i])), &least[i]);
  }
}

size_t list_at_most(const float* values, const float* limits, BlockLabels& listed) {
  size_t count = 0;
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    const auto wanted = hn::RebindMask(Ints(), hn::Le(load(values + i), load(limits + i)));
    count += list_lanes(wanted, i, &listed[count]);
  }
  return count;
}

HWY_INLINE Vector least_of(Vector value) { return hn::MinOfLanes(Floats(), value); }

// Takes up to kHeight points, whose sums stay in registers while the columns stream past.
template <size_t kHeight>
HWY_INLINE void measure_some(const BlockRows& rows, std::span<const int32_t> points,
                             std::span<const float> group, const BlockFloats& limits, NearestTwo* found) {
  const size_t d = rows.d;
  const float* row[kHeight];
  KSTEP_UNROLL
  for (size_t p = 0; p < kHeight; ++p) row[p] = rows.row(points[std::min(p, points.size() - 1)]);
  LowestTwo lowest[kHeight];
  Vector members = hn::Iota(Floats(), 0);
  for (const float* centroids = group.data(); centroids != group.data() + group.size();
       centroids += d * kLanes) {
    const bool first = centroids == group.data();
    Vector sums[kHeight];
    KSTEP_UNROLL
    for (size_t p = 0; p < kHeight; ++p) sums[p] = splat(0);
#pragma GCC unroll 4
    for (size_t j = 0; j < d; ++j) {
      const Vector column = load(centroids + j * kLanes);
      KSTEP_UNROLL
      for (size_t p = 0; p < kHeight; ++p) {
        const Vector offset = hn::Sub(column, splat(row[p][j]));
        sums[p] = fused(offset, offset, sums[p]);
      }
    }
    KSTEP_UNROLL
    for (size_t p = 0; p < kHeight; ++p) {
      if (first) {
        lowest[p] = {sums[p], splat(INFINITY), members};
      } else {
        lowest[p].offer(sums[p], members);
      }
    }
    members = hn::Add(members, splat(kLanes));
  }
  for (size_t p = 0; p < points.size(); ++p) {
    const auto& [best, second, label] = lowest[p];
    const Vector least = least_of(best);
    found[p].least = hn::GetLane(least);
    if (found[p].least > limits[points[p]]) continue;
    const Vector member = least_of(hn::IfThenElse(hn::Eq(best, least), label, splat(INFINITY)));
    found[p].member = static_cast<uint32_t>(hn::GetLane(member));
    found[p].second = hn::GetLane(least_of(hn::IfThenElse(hn::Eq(label, member), second, best)));
  }
}

// Twelve sums nearly fill the registers of AVX2. Eight are the fewest with which no fused multiply-add waits
// for the one before it, so fewer would take as long.
void measure_group(const BlockRows& rows, std::span<const int32_t> points, std::span<const float> group,
                   const BlockFloats& limits, NearestTwo* found) {
  constexpr size_t kMany = 12;
  constexpr size_t kFew = 8;
  for (size_t done = 0; done < points.size();) {
    const size_t left = points.size() - done;
    const bool few = left <= kFew || (left > kMany && left <= 2 * kFew);
    const auto some = points.subspan(done, std::min(left, few ? kFew : kMany));
    few ? measure_some<kFew>(rows, some, group, limits, found + done)
        : measure_some<kMany>(rows, some, group, limits, found + done);
    done += some.size();
  }
}

float distance_between(const float* a, const float* b, uint32_t d) {
  Vector sums = splat(0);
  size_t j = 0;
  for (; j + kLanes <= d; j += kLanes) {
    const Vector offset = hn::Sub(load(a + j), load(b + j));
    sums = hn::MulAdd(offset, offset, sums);
  }
  return std::sqrt(sum_of(sums) + squared_distance(a + j, 1, b + j, d - j));
}

}  // namespace kstep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep::cpu {

HWY_EXPORT(lane_count);
HWY_EXPORT(copy_to_rows);
HWY_EXPORT(loosen);
HWY_EXPORT(list_at_most);
HWY_EXPORT(measure_group);
HWY_EXPORT(distance_between);

uint32_t lane_count() { return HWY_DYNAMIC_DISPATCH(lane_count)(); }

void copy_to_rows(const float* block, BlockRows& rows) { HWY_DYNAMIC_DISPATCH(copy_to_rows)(block, rows); }

void loosen(float* bounds, float drift, BlockFloats& least) {
  HWY_DYNAMIC_DISPATCH(loosen)(bounds, drift, least);
}

size_t list_at_most(const float* values, const float* limits, BlockLabels& listed) {
  return HWY_DYNAMIC_DISPATCH(list_at_most)(values, limits, listed);
}

void measure_group(const BlockRows& rows, std::span<const int32_t> points, std::span<const float> group,
                   const BlockFloats& limits, NearestTwo* found) {
  HWY_DYNAMIC_DISPATCH(measure_group)(rows, points, group, limits, found);
}

float distance_between(const float* a, const float* b, uint32_t d) {
  return HWY_DYNAMIC_DISPATCH(distance_between)(a, b, d);
}

}  // namespace kstep::cpu
#endif
