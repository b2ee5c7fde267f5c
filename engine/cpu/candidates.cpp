// Narrows a list of clusters to those that matter in a tile's box.
#include <algorithm>

#include "engine/cpu/passes.h"
#include "engine/float32/pruning.h"

namespace kstep::cpu {

void narrow_candidates(const Box& box, const ModelView& model, Candidates from, std::vector<uint16_t>& kept) {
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

}  // namespace kstep::cpu
