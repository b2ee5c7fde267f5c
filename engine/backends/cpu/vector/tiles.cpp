// The inner loops of tiles: pruning the candidates for a box, indices on the Hilbert curve, and binning.
//
// Pruning is scalar code. It is compiled for each instruction set all the same, because without that each
// fused multiply-add would be a call to the maths library.
#include <algorithm>

#include "engine/backends/cpu/vector/kernels.h"
#include "engine/backends/cpu/vector/targets.h"
#include "engine/backends/float32/pruning.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/backends/cpu/vector/tiles.cpp"
#include <hwy/foreach_target.h>

#include "engine/backends/cpu/vector/setup-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

HWY_FLATTEN void narrow_candidates(const Box& box, const ModelView& model, Candidates from,
                                   std::vector<uint16_t>& kept) {
  kept.clear();
  if (from.size() <= 1) {
    kept.assign(from.begin(), from.end());
  } else if (model.form == ModelView::Form::centroids) {
    // Every centroid is tested against the one that is nearest to the middle of the box.
    const float* reference = model.mean(from[0]);
    float least = INFINITY;
    for (const uint16_t c : from) {
      const float distance = distance_from_middle(box, model.mean(c));
      if (distance < least) reference = model.mean(c);
      least = std::min(least, distance);
    }
    for (const uint16_t c : from) {
      if (can_be_nearest(box, model.mean(c), reference)) kept.push_back(c);
    }
  } else {
    float floor = -INFINITY;
    for (const uint16_t c : from) floor = std::max(floor, score_range(box, Gaussian2::of(model, c)).lower);
    for (const uint16_t c : from) {
      if (score_range(box, Gaussian2::of(model, c)).upper >= pruning_threshold(floor, model))
        kept.push_back(c);
    }
  }
}

// Runs the binary searches of all points side by side, so that no step waits for the load before it.
HWY_INLINE BlockKeys grid_cells(const float* column, const float* knots) {
  BlockKeys cells{};
  for (uint32_t half = kCurveSpans / 2; half > 0; half /= 2) {
    for (uint32_t i = 0; i < kBlockPoints; ++i) cells[i] = narrow_span(knots, column[i], cells[i], half);
  }
  for (uint32_t i = 0; i < kBlockPoints; ++i) cells[i] = grid_cell_in(knots, column[i], cells[i]);
  return cells;
}

BlockKeys curve_keys(const float* block, const float* knots) {
  const BlockKeys x_cells = grid_cells(block, knots);
  const BlockKeys y_cells = grid_cells(block + kBlockPoints, knots + kCurveKnots);
  BlockKeys keys;
  for (uint32_t i = 0; i < kBlockPoints; ++i) {
    uint32_t x = x_cells[i];
    uint32_t y = y_cells[i];
    uint32_t key = 0;
    for (int level = 15; level >= 0; --level) descend_curve(level, x, y, key);
    keys[i] = key;
  }
  return keys;
}

Box box_of(const float* block) {
  Box box{};
  for (size_t axis = 0; axis < 2; ++axis) {
    const float* column = block + axis * kBlockPoints;
    Vector low = load(column);
    Vector high = low;
    for (size_t i = kLanes; i < kBlockPoints; i += kLanes) {
      low = hn::Min(low, load(column + i));
      high = hn::Max(high, load(column + i));
    }
    box.low[axis] = hn::GetLane(hn::MinOfLanes(Floats(), low));
    box.high[axis] = hn::GetLane(hn::MaxOfLanes(Floats(), high));
  }
  return box;
}

constexpr int32_t kNoBin = -1;

// Each point's bin, or kNoBin if it is outside the band or is padding.
HWY_INLINE void find_bins(const float* block, uint32_t count, const BinTransform transform,
                          const RowBand band, int32_t* bins) {
  const auto to_bins = [&](int axis, size_t i) HWY_ATTR {
    const Vector coordinate = load(block + size_t{kBlockPoints} * transform.columns[axis] + i);
    return hn::Mul(hn::Sub(coordinate, splat(transform.origin[axis])), splat(transform.bins_per_unit[axis]));
  };
  const auto within = [](Vector at, uint32_t begin, uint32_t end) HWY_ATTR {
    return hn::And(hn::Ge(at, splat(static_cast<float>(begin))), hn::Lt(at, splat(static_cast<float>(end))));
  };
  const auto width = hn::Set(Ints(), static_cast<int32_t>(transform.width));
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    // The leaves that follow in memory are likely to be counted next.
    constexpr size_t kAhead = 2 * 2 * kBlockPoints;
    __builtin_prefetch(block + kAhead + 2 * i);
    __builtin_prefetch(block + kAhead + 2 * i + kLanes);
    const Vector x = to_bins(0, i);
    const Vector y = to_bins(1, i);
    const auto inside = hn::And(within(x, 0, transform.width), within(y, band.begin, band.end));
    const auto bin = hn::Add(hn::Mul(hn::ConvertTo(Ints(), y), width), hn::ConvertTo(Ints(), x));
    hn::StoreU(hn::IfThenElse(hn::RebindMask(Ints(), inside), bin, hn::Set(Ints(), kNoBin)), Ints(),
               bins + i);
  }
  std::fill(bins + count, bins + kBlockPoints, kNoBin);
}

// Neighbours on the curve mostly share a bin, so each run of equal bins is added at once.
void count_block(const float* block, uint32_t count, const BinTransform& transform, const RowBand& band,
                 uint32_t* counts) {
  HWY_ALIGN int32_t bins[kBlockPoints + 1];
  find_bins(block, count, transform, band, bins);
  bins[kBlockPoints] = kNoBin;
  BlockLabels lasts;  // the last point of each run
  size_t runs = 0;
  for (size_t i = 0; i < kBlockPoints; i += kLanes)
    runs += list_lanes(hn::Ne(hn::Load(Ints(), bins + i), hn::LoadU(Ints(), bins + i + 1)), i, &lasts[runs]);
  int32_t previous = -1;
  for (const int32_t last : std::span(lasts).first(runs)) {
    if (bins[last] != kNoBin) counts[bins[last]] += last - previous;
    previous = last;
  }
}

void list_nonzero(std::span<const uint32_t> counts, size_t begin, size_t end, std::vector<uint32_t>& listed) {
  listed.clear();
  const hn::RebindToUnsigned<Ints> counts_tag;
  for (; begin + kBlockPoints <= end; begin += kBlockPoints) {
    BlockLabels some;
    size_t found = 0;
    for (size_t i = begin; i < begin + kBlockPoints; i += kLanes) {
      const auto values = hn::BitCast(Ints(), hn::LoadU(counts_tag, &counts[i]));
      found += list_lanes(hn::Ne(values, hn::Zero(Ints())), i, &some[found]);
    }
    listed.insert(listed.end(), some.data(), some.data() + found);
  }
  for (; begin < end; ++begin) {
    if (counts[begin] != 0) listed.push_back(begin);
  }
}

void project_block(const float* block, const BinTransform& transform, BlockPlaces& places) {
  float sums[2][kBlockPoints] = {};
  for (size_t j = 0; j < transform.d; ++j) {
    const Vector x_weight = splat(transform.weights[j]);
    const Vector y_weight = splat(transform.weights[transform.d + j]);
    for (size_t i = 0; i < kBlockPoints; i += kLanes) {
      const Vector values = load(block + j * kBlockPoints + i);
      store(fused(x_weight, values, load(sums[0] + i)), sums[0] + i);
      store(fused(y_weight, values, load(sums[1] + i)), sums[1] + i);
    }
  }
  for (size_t i = 0; i < kBlockPoints; ++i)
    places[i] = {transform.to_bins(0, sums[0][i]), transform.to_bins(1, sums[1][i])};
}

}  // namespace kstep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep::cpu {

HWY_EXPORT(narrow_candidates);
HWY_EXPORT(curve_keys);
HWY_EXPORT(box_of);
HWY_EXPORT(count_block);
HWY_EXPORT(list_nonzero);
HWY_EXPORT(project_block);

void list_nonzero(std::span<const uint32_t> counts, size_t begin, size_t end, std::vector<uint32_t>& listed) {
  HWY_DYNAMIC_DISPATCH(list_nonzero)(counts, begin, end, listed);
}

void project_block(const float* block, const BinTransform& transform, BlockPlaces& places) {
  HWY_DYNAMIC_DISPATCH(project_block)(block, transform, places);
}

BlockKeys curve_keys(const float* block, const float* knots) {
  return HWY_DYNAMIC_DISPATCH(curve_keys)(block, knots);
}

Box box_of(const float* block) { return HWY_DYNAMIC_DISPATCH(box_of)(block); }

void count_block(const float* block, uint32_t count, const BinTransform& transform, const RowBand& band,
                 uint32_t* counts) {
  HWY_DYNAMIC_DISPATCH(count_block)(block, count, transform, band, counts);
}

void narrow_candidates(const Box& box, const ModelView& model, Candidates from, std::vector<uint16_t>& kept) {
  HWY_DYNAMIC_DISPATCH(narrow_candidates)(box, model, from, kept);
}

}  // namespace kstep::cpu
#endif
