// What tiles need in inner loops: candidates for a box, keys on the curve, and places in a view. The first is
// scalar code, but compiled for each instruction set all the same, or every fused step would be a call.
#include <algorithm>

#include "engine/backends/cpu/vector_kernels.h"
#include "engine/backends/cpu/vector_targets.h"
#include "engine/backends/float32/pruning.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/backends/cpu/vector_tiles.cpp"
#include <hwy/foreach_target.h>

#include "engine/backends/cpu/vector_setup-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

HWY_FLATTEN void narrow_candidates(const Box& box, const ModelView& model, Candidates from,
                                   std::vector<uint16_t>& kept) {
  kept.clear();
  if (from.size() <= 1) {
    kept.assign(from.begin(), from.end());
  } else if (model.form == ModelView::Form::centres) {
    const float* leader = model.mean(from[0]);
    float least = INFINITY;
    for (const uint16_t c : from) {
      const float distance = distance_from_middle(box, model.mean(c));
      if (distance < least) leader = model.mean(c);
      least = std::min(least, distance);
    }
    for (const uint16_t c : from) {
      if (can_win(box, model.mean(c), leader)) kept.push_back(c);
    }
  } else {
    float floor = -INFINITY;
    for (const uint16_t c : from) floor = std::max(floor, score_range(box, Gaussian2::of(model, c)).least);
    for (const uint16_t c : from) {
      if (score_range(box, Gaussian2::of(model, c)).most >= negligible_below(floor, model)) kept.push_back(c);
    }
  }
}

// Level by level, so that no search waits for its own last step.
HWY_INLINE BlockKeys grid_lines(const float* column, const float* knots) {
  BlockKeys lines{};
  for (uint32_t half = kCurveSpans / 2; half > 0; half /= 2) {
    for (uint32_t i = 0; i < kBlockPoints; ++i) lines[i] = narrow_span(knots, column[i], lines[i], half);
  }
  for (uint32_t i = 0; i < kBlockPoints; ++i) lines[i] = grid_line_in(knots, column[i], lines[i]);
  return lines;
}

BlockKeys curve_keys(const float* block, const float* knots) {
  const BlockKeys across = grid_lines(block, knots);
  const BlockKeys up = grid_lines(block + kBlockPoints, knots + kCurveSpans + 1);
  BlockKeys keys;
  for (uint32_t i = 0; i < kBlockPoints; ++i) {
    uint32_t x = across[i], y = up[i], key = 0;
    for (int level = 15; level >= 0; --level) descend_curve(level, x, y, key);
    keys[i] = key;
  }
  return keys;
}

void place_in_window(const float* block, const BinTransform& lens, const Window& window,
                     BlockLabels& places) {
  const auto along = [&](int axis, size_t i) HWY_ATTR {
    const Vector coordinate = load(block + size_t{kBlockPoints} * lens.columns[axis] + i);
    return hn::Mul(hn::Sub(coordinate, splat(lens.origin[axis])), splat(lens.bins_per_unit[axis]));
  };
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    const Vector x = along(0, i);
    const Vector y = along(1, i);
    const auto before_end = hn::And(hn::Lt(x, splat(static_cast<float>(lens.width))),
                                    hn::Lt(y, splat(static_cast<float>(lens.height))));
    const auto inside = hn::RebindMask(Ints(), hn::And(before_end, hn::Ge(hn::Min(x, y), splat(0))));
    const auto row = hn::Sub(hn::ConvertTo(Ints(), y), hn::Set(Ints(), window.bottom));
    const auto column = hn::Sub(hn::ConvertTo(Ints(), x), hn::Set(Ints(), window.left));
    const auto place = hn::Add(hn::Mul(row, hn::Set(Ints(), window.width)), column);
    hn::StoreU(hn::IfThenElse(inside, place, hn::Set(Ints(), window.size)), Ints(), &places[i]);
  }
}

}  // namespace kstep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep::cpu {

HWY_EXPORT(narrow_candidates);
HWY_EXPORT(curve_keys);
HWY_EXPORT(place_in_window);

BlockKeys curve_keys(const float* block, const float* knots) {
  return HWY_DYNAMIC_DISPATCH(curve_keys)(block, knots);
}

void place_in_window(const float* block, const BinTransform& lens, const Window& window,
                     BlockLabels& places) {
  HWY_DYNAMIC_DISPATCH(place_in_window)(block, lens, window, places);
}

void narrow_candidates(const Box& box, const ModelView& model, Candidates from, std::vector<uint16_t>& kept) {
  HWY_DYNAMIC_DISPATCH(narrow_candidates)(box, model, from, kept);
}

}  // namespace kstep::cpu
#endif
