// Bounds over a tile's box, which tell what clusters can be skipped for all its points. Both tests allow for
// rounding, so pruning changes no label.
#pragma once

#include "engine/backends/float32/formulas.h"
#include "engine/data/tiles.h"

namespace kstep {

KSTEP_HD float distance_from_middle(const Box& box, const float* centroid) {
  return squared_distance(0.5F * (box.low[0] + box.high[0]), 0.5F * (box.low[1] + box.high[1]), centroid);
}

// The filtering test of Kanungo and others (2002). False only if every point of the box is nearer to
// `reference` than to `candidate`. The difference of two squared distances is linear in the point, so it is
// enough to test the corner that lies farthest in the candidate's direction.
KSTEP_HD bool can_be_nearest(const Box& box, const float* candidate, const float* reference) {
  const float x = candidate[0] > reference[0] ? box.high[0] : box.low[0];
  const float y = candidate[1] > reference[1] ? box.high[1] : box.low[1];
  const float to_candidate = squared_distance(x, y, candidate);
  const float to_reference = squared_distance(x, y, reference);
  const float diagonal = squared_distance(box.high[0], box.high[1], box.low);
  return to_candidate - to_reference <= 4e-6F * (to_candidate + to_reference + diagonal) + 1e-35F;
}

// One record of a two-dimensional ModelView in the full form, small enough to keep in registers. The whitened
// offset of the point (x, y) is called (u, v).
struct Gaussian2 {
  float mean_x, mean_y, bias_u, bias_v, log_norm, w_ux, w_vx, w_vy;

  KSTEP_HD static Gaussian2 of(const ModelView& model, uint32_t c) {
    const float* v = model.values + size_t{c} * 8;
    return {.mean_x = v[0],
            .mean_y = v[1],
            .bias_u = v[2],
            .bias_v = v[3],
            .log_norm = v[4],
            .w_ux = v[5],
            .w_vx = v[6],
            .w_vy = v[7]};
  }

  KSTEP_HD float u(float x) const { return fmaf(w_ux, x - mean_x, bias_u); }
  KSTEP_HD float v(float x, float y) const { return fmaf(w_vy, y - mean_y, fmaf(w_vx, x - mean_x, bias_v)); }
  KSTEP_HD float score(float along_u, float along_v) const {
    return fmaf(-0.5F, fmaf(along_v, along_v, along_u * along_u), log_norm);
  }
};

struct ScoreRange {
  float lower;
  float upper;
};

// Bounds on a component's score over a box, by interval arithmetic. Rounding is monotonic, so they hold for
// the computed scores, and not only for the exact ones.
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

// A component can be skipped in a box if its upper bound is below this. `floor` is the highest lower bound of
// any component, so every point's top score is at least that.
KSTEP_HD float pruning_threshold(float floor, const ModelView& model) {
  return model.hard ? floor : floor - (kNegligibleNats + 1) / model.nats_per_score;
}

}  // namespace kstep
