// How points land in a viewport and what a painter records of them: one source for the CPU and CUDA.
//
// A picture holds labels, not colours, so that a change of theme or a fade needs no new one.
// shaders/marks.glsl reads what is written here.
#pragma once

#include "engine/base/random.h"
#include "engine/data/plane.h"
#include "engine/data/tiles.h"
#include "engine/float32/formulas.h"

namespace kstep {

// Bits 0 to 12: the cluster plus one, or 0 for none. Bits 13 to 20: how sure, from 0 to 255.
// Bits 21 and up, in a bin's `now`: its density level.
using Mark = uint32_t;
constexpr int kSurenessShift = 13;
constexpr int kLevelShift = 21;

struct Sprite {
  float x, y;  // in bins
  Mark now, before;
};

struct Bin {
  Mark now, before;
};

// With no more points than this in view, each is drawn as a sprite.
constexpr uint32_t kMaxSprites = 50000;

// Sureness is the lead of the winner's responsibility over the runner-up's, as a share of the two.
KSTEP_HD Mark mark_of(const Verdict& verdict, const ModelView& model) {
  if (model.k == 0) return 0;
  const float ratio = model.hard ? 0 : share_of(verdict.runner_up, verdict.top, model);
  return (verdict.cluster + 1) | static_cast<uint32_t>(255.5F * (1 - ratio) / (1 + ratio)) << kSurenessShift;
}

KSTEP_HD Mark mark_of_class(uint16_t known) { return known | 255U << kSurenessShift; }

// A count on a logarithmic scale: exact up to 31, then sixteen levels to a doubling.
constexpr uint32_t kLevels = 512;
KSTEP_HD uint32_t level_of(uint32_t count) {
  uint32_t doublings = 0;
  for (; count >= 32; count >>= 1) ++doublings;
  return 16 * doublings + count;
}

// Shuffles point numbers, reversibly. Sprites are drawn in this order, and the lowest in a bin stands for it,
// so that no cluster wins by its place in the file.
constexpr uint32_t kShuffleFactor = 0x9E3779B1;
KSTEP_HD uint32_t shuffle(uint32_t point) { return point * kShuffleFactor; }
KSTEP_HD uint32_t unshuffle(uint32_t shuffled) {
  constexpr uint32_t kInverse = 0x0E8B2F51;
  static_assert(kInverse * kShuffleFactor == 1);
  return shuffled * kInverse;
}

struct Spot {
  float x, y;  // in bins, from the bottom left
};

// A viewport as kernels read it.
struct Lens {
  static constexpr uint32_t kOutside = ~uint32_t{0};

  int columns[2];
  const float* weights;  // 2 × d, for mixed axes
  uint32_t d;
  float origin[2];
  float bins_per_unit[2];
  uint32_t width, height;

  KSTEP_HD float along(int axis, float coordinate) const {
    return (coordinate - origin[axis]) * bins_per_unit[axis];
  }

  // `point` is within a block.
  KSTEP_HD float coordinate(int axis, const float* point, uint32_t id) const {
    if (columns[axis] >= 0) return point[columns[axis] * kBlockPoints];
    if (columns[axis] == kStripAxis) return static_cast<float>(2 * Random(0).uniform(id) - 1);
    float sum = 0;
    for (uint32_t j = 0; j < d; ++j) sum = fmaf(weights[axis * d + j], point[j * kBlockPoints], sum);
    return sum;
  }

  KSTEP_HD Spot spot(const PointsView& points, uint64_t position) const {
    const float* point = points.point(position);
    const auto id = static_cast<uint32_t>(position);  // only a strip uses it, and strips are never sorted
    return {along(0, coordinate(0, point, id)), along(1, coordinate(1, point, id))};
  }

  KSTEP_HD uint32_t bin(Spot spot) const {
    if (!(spot.x >= 0 && spot.x < static_cast<float>(width) && spot.y >= 0 &&
          spot.y < static_cast<float>(height))) {
      return kOutside;
    }
    return static_cast<uint32_t>(spot.y) * width + static_cast<uint32_t>(spot.x);
  }

  // The rest is for two-dimensional data, where the axes are its two columns in either order.
  KSTEP_HD Spot corner(const float* values) const {
    return {along(0, values[columns[0]]), along(1, values[columns[1]])};
  }

  KSTEP_HD bool misses(const Box& box) const {
    const Spot low = corner(box.low);
    const Spot high = corner(box.high);
    return high.x < 0 || high.y < 0 || low.x >= static_cast<float>(width) ||
           low.y >= static_cast<float>(height);
  }

  // The one bin that holds the whole box, or kOutside.
  KSTEP_HD uint32_t sole_bin(const Box& box) const {
    const uint32_t first = bin(corner(box.low));
    return first == bin(corner(box.high)) ? first : kOutside;
  }

  // The point at the middle of a bin.
  KSTEP_HD void middle(uint32_t bin_index, float* point, size_t stride) const {
    const uint32_t row = bin_index / width;
    const float x = origin[0] + (static_cast<float>(bin_index % width) + 0.5F) / bins_per_unit[0];
    const float y = origin[1] + (static_cast<float>(row) + 0.5F) / bins_per_unit[1];
    point[0] = columns[0] == 0 ? x : y;
    point[stride] = columns[0] == 0 ? y : x;
  }
};

}  // namespace kstep
