// Which clusters can matter anywhere in a tile's box. Both tests allow for rounding, so pruning changes no
// label.
#pragma once

#include "engine/backends/float32/formulas.h"
#include "engine/data/tiles.h"

namespace kstep {

KSTEP_HD float distance_from_middle(const Box& box, const float* centre) {
  return squared_distance(0.5F * (box.low[0] + box.high[0]), 0.5F * (box.low[1] + box.high[1]), centre);
}

// False only if every point of the box is nearer to `leader` than to `rival`. The difference of two squared
// distances is linear, so the corner that leans farthest towards the rival decides.
KSTEP_HD bool can_win(const Box& box, const float* rival, const float* leader) {
  const float x = rival[0] > leader[0] ? box.high[0] : box.low[0];
  const float y = rival[1] > leader[1] ? box.high[1] : box.low[1];
  const float to_rival = squared_distance(x, y, rival);
  const float to_leader = squared_distance(x, y, leader);
  const float diagonal = squared_distance(box.high[0], box.high[1], box.low);
  return to_rival - to_leader <= 4e-6F * (to_rival + to_leader + diagonal) + 1e-35F;
}

// A component of a full two-dimensional model, small enough for registers.
struct Gaussian2 {
  float mean_x, mean_y, bias_u, bias_v, log_norm, w_ux, w_vx, w_vy;

  KSTEP_HD static Gaussian2 of(const ModelView& model, uint32_t c) {
    const float* v = model.values + size_t{c} * 8;
    return {v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]};
  }

  KSTEP_HD float u(float x) const { return fmaf(w_ux, x - mean_x, bias_u); }
  KSTEP_HD float v(float x, float y) const { return fmaf(w_vy, y - mean_y, fmaf(w_vx, x - mean_x, bias_v)); }
  KSTEP_HD float score(float along_u, float along_v) const {
    return fmaf(-0.5F, fmaf(along_v, along_v, along_u * along_u), log_norm);
  }
};

struct ScoreRange {
  float least;
  float most;
};

// Rounding keeps order, so the formula's values at the right corners bound its values inside the box exactly.
KSTEP_HD ScoreRange score_range(const Box& box, const Gaussian2& g) {
  const float u_low = g.u(box.low[0]);
  const float u_high = g.u(box.high[0]);
  const float v_low = g.v(g.w_vx > 0 ? box.low[0] : box.high[0], box.low[1]);
  const float v_high = g.v(g.w_vx > 0 ? box.high[0] : box.low[0], box.high[1]);
  const auto nearest = [](float low, float high) { return low > 0 ? low : high < 0 ? high : 0; };
  const auto farthest = [](float low, float high) { return -low > high ? low : high; };
  return {g.score(farthest(u_low, u_high), farthest(v_low, v_high)),
          g.score(nearest(u_low, u_high), nearest(v_low, v_high))};
}

// A component whose highest score in the box is under this can be skipped. `floor` is the best least score.
KSTEP_HD float negligible_below(float floor, const ModelView& model) {
  return model.hard ? floor : floor - (kNegligibleNats + 1) / model.nats_per_score;
}

}  // namespace kstep
