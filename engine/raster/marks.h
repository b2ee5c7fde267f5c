// What a picture holds for each point or bin, and the formulas that the CPU and CUDA fill it with.
//
// A picture holds labels, not colours, so that a change of theme or a fade needs no new one. It has one of
// two layouts, which shaders/sprite.vert and shaders/bins.frag read as they are:
//
//   sprites  | x y now before | x y now before | ...    one for each point in view, in drawing order
//   bins     | now before | now before | ...            width × height, row by row from the bottom left
#pragma once

#include "engine/backends/float32/formulas.h"

namespace kstep {

// Everything that decides the colour of one point or bin. shaders/marks.glsl unpacks it.
//
//   31           21 20     13 12           0
//   | density level |  shade  | colour code |
//
// The colour code is the palette index plus one, 0 for no cluster, or kHiddenCode. The shade runs from 0 to
// 255. Only a bin's `now` has a density level. Under Shade::blend, a colour code names two clusters.
using Mark = uint32_t;
constexpr uint16_t kHiddenCode = 0x1FFF;
constexpr int kShadeShift = 13;
constexpr int kLevelShift = 21;

// The colour code of a blend of two clusters. Colours repeat after kBlendColours, so both fit into one code.
constexpr uint32_t kBlendColours = 64;
KSTEP_HD uint32_t blend_code(uint32_t first, uint32_t second) {
  return 1 + (first - 1) % kBlendColours + (second - 1) % kBlendColours * kBlendColours;
}

// `now` is the mark under the model that is shown. `before` is the mark under the model that the colours fade
// from, or are compared with.
struct Sprite {
  float x, y;  // in bins
  Mark now, before;
};

struct Bin {
  Mark now, before;
};

// With no more points than this in view, each is drawn as a sprite.
constexpr uint32_t kMaxSprites = 50000;

// What a mark's shade measures. r₁ and r₂ are a point's two highest responsibilities.
enum class Shade : uint8_t {
  confidence,        // (r₁ - r₂) / (r₁ + r₂); always 1 in k-means
  uncertainty,       // r₂ / r₁; in k-means, the distance to the nearest centroid over that to the next
  distance,          // from the point's cluster, over `reach`; in a mixture, the Mahalanobis distance
  pick_probability,  // the square of that ratio, to which the chance of a k-means++ draw is proportional
  responsibility,    // of the component `focus`
  blend,             // r₂ / (r₁ + r₂), the second colour's share of a blend; always 0 in k-means
};

// A model, with all that a kernel needs to mark points under it. It owns nothing; see PackedShadeParams.
struct ShadeParams {
  ModelView model;
  const uint16_t* codes = nullptr;  // the colour code of each cluster
  Shade shade = Shade::confidence;
  uint32_t focus = 0;  // for Shade::responsibility, which is 0 everywhere if there is no such cluster
  float reach = 1;     // the distance that gets the full shade

  KSTEP_HD bool hides(const float* point, size_t stride) const {
    return model.k > 0 && codes[best_cluster(point, stride, model).cluster] == kHiddenCode;
  }

  KSTEP_HD Mark mark(const float* point, size_t stride) const {
    return model.k == 0 ? 0 : mark(point, stride, best_cluster(point, stride, model));
  }

  // The same, for a point whose best cluster is already known.
  KSTEP_HD Mark mark(const float* point, size_t stride, const TopTwo& top_two) const {
    const float fraction = fminf(fmaxf(shade_of(point, stride, top_two), 0), 1);  // turns NaN into 0
    const auto level = static_cast<uint32_t>(255.5F * fraction);
    uint32_t code = codes[top_two.cluster];
    if (shade == Shade::blend && code != kHiddenCode)
      code = blend_code(code, level == 0 ? code : second_code(point, stride, top_two.cluster));
    return code | level << kShadeShift;
  }

 private:
  // The colour code of the second likeliest component, or that of the likeliest if the second is hidden.
  KSTEP_HD uint32_t second_code(const float* point, size_t stride, uint32_t likeliest) const {
    uint32_t second = likeliest;
    float highest = -INFINITY;
    for (uint32_t c = 0; c < model.k; ++c) {
      const float value = score(point, stride, model, c);
      if (c == likeliest || !(value > highest)) continue;
      second = c;
      highest = value;
    }
    return codes[codes[second] == kHiddenCode ? likeliest : second];
  }

  KSTEP_HD float shade_of(const float* point, size_t stride, const TopTwo& top_two) const {
    if (model.hard) {  // and so a score is a negated squared distance
      if (shade == Shade::blend) return 0;
      if (shade == Shade::uncertainty) return sqrtf(top_two.top / top_two.runner_up);
      if (shade == Shade::distance) return sqrtf(-top_two.top) / reach;
      if (shade == Shade::pick_probability) return -top_two.top / reach / reach;
      return shade == Shade::confidence || top_two.cluster == focus ? 1 : 0;
    }
    if (shade == Shade::distance) {
      return sqrtf(2 * (model.log_norm(top_two.cluster) - top_two.top) * model.nats_per_score) / reach;
    }
    if (shade == Shade::responsibility) {
      if (focus >= model.k) return 0;
      float total = 0;
      for (uint32_t c = 0; c < model.k; ++c)
        total += softmax_term(score(point, stride, model, c), top_two.top, model);
      return softmax_term(score(point, stride, model, focus), top_two.top, model) / total;
    }
    const float ratio = softmax_term(top_two.runner_up, top_two.top, model);
    if (shade == Shade::blend) return ratio / (1 + ratio);
    return shade == Shade::uncertainty ? ratio : (1 - ratio) / (1 + ratio);
  }
};

// A colour code at the full shade.
KSTEP_HD Mark solid_mark(uint16_t code) { return code | 255U << kShadeShift; }

// A bin's count on a logarithmic scale: exact up to 31, then sixteen levels for each doubling.
constexpr uint32_t kDensityLevels = 512;
KSTEP_HD uint32_t density_level_of(uint32_t count) {
  uint32_t doublings = 0;
  for (; count >= 32; count >>= 1) ++doublings;
  return 16 * doublings + count;
}

// A fixed permutation. Sprites are drawn in the order of their shuffled ids, and the point with the lowest
// shuffled position is the *representative* that gives a bin its colour. So no cluster covers another by its
// place in the file.
constexpr uint32_t kShuffleFactor = 0x9E3779B1;
KSTEP_HD uint32_t shuffle(uint32_t id) { return id * kShuffleFactor; }
KSTEP_HD uint32_t unshuffle(uint32_t shuffled) {
  constexpr uint32_t kInverse = 0x0E8B2F51;
  static_assert(kInverse * kShuffleFactor == 1);
  return shuffled * kInverse;
}

}  // namespace kstep
