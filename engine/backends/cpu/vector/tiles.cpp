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

void bins_in_window(const float* block, const BinTransform& transform, const BinWindow& window,
                    BlockLabels& bins) {
  const auto to_bins = [&](int axis, size_t i) HWY_ATTR {
    const Vector coordinate = load(block + size_t{kBlockPoints} * transform.columns[axis] + i);
    return hn::Mul(hn::Sub(coordinate, splat(transform.origin[axis])), splat(transform.bins_per_unit[axis]));
  };
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    const Vector x = to_bins(0, i);
    const Vector y = to_bins(1, i);
    const auto before_end = hn::And(hn::Lt(x, splat(static_cast<float>(transform.width))),
                                    hn::Lt(y, splat(static_cast<float>(transform.height))));
    const auto inside = hn::RebindMask(Ints(), hn::And(before_end, hn::Ge(hn::Min(x, y), splat(0))));
    const auto row = hn::Sub(hn::ConvertTo(Ints(), y), hn::Set(Ints(), window.bottom));
    const auto column = hn::Sub(hn::ConvertTo(Ints(), x), hn::Set(Ints(), window.left));
    const auto bin = hn::Add(hn::Mul(row, hn::Set(Ints(), window.width)), column);
    hn::StoreU(hn::IfThenElse(inside, bin, hn::Set(Ints(), window.size)), Ints(), &bins[i]);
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
HWY_EXPORT(bins_in_window);
HWY_EXPORT(project_block);

void project_block(const float* block, const BinTransform& transform, BlockPlaces& places) {
  HWY_DYNAMIC_DISPATCH(project_block)(block, transform, places);
}

BlockKeys curve_keys(const float* block, const float* knots) {
  return HWY_DYNAMIC_DISPATCH(curve_keys)(block, knots);
}

void bins_in_window(const float* block, const BinTransform& transform, const BinWindow& window,
                    BlockLabels& bins) {
  HWY_DYNAMIC_DISPATCH(bins_in_window)(block, transform, window, bins);
}

void narrow_candidates(const Box& box, const ModelView& model, Candidates from, std::vector<uint16_t>& kept) {
  HWY_DYNAMIC_DISPATCH(narrow_candidates)(box, model, from, kept);
}

}  // namespace kstep::cpu
#endif
