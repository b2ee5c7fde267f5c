// Narrows a list of clusters to those that matter in a tile's box. Scalar code, but compiled for each
// instruction set, since otherwise every fused step is a call.
#include <algorithm>

#include "engine/cpu/passes.h"
#include "engine/cpu/vector_targets.h"
#include "engine/float32/pruning.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/vector_candidates.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include <hwy/highway.h>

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

}  // namespace kstep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep::cpu {

HWY_EXPORT(narrow_candidates);

void narrow_candidates(const Box& box, const ModelView& model, Candidates from, std::vector<uint16_t>& kept) {
  HWY_DYNAMIC_DISPATCH(narrow_candidates)(box, model, from, kept);
}

}  // namespace kstep::cpu
#endif
