// How points land in a viewport and what a painter records of them: one source for the CPU and CUDA.
//
// A picture holds labels, not colours, so that a change of theme or a fade needs no new one.
// shaders/marks.glsl reads what is written here.
#pragma once

#include <cstring>

#include "engine/backends/float32/formulas.h"
#include "engine/base/random.h"
#include "engine/data/plane.h"
#include "engine/data/tiles.h"

namespace kstep {

// Bits 0 to 12: its cluster's ink, which is the number of a colour plus one, 0 for none, or kHiddenCode.
// Bits 13 to 20: its shade, from 0 to 255.
// Bits 21 and up, in a bin's `now`: its density level.
using Mark = uint32_t;
constexpr uint16_t kHiddenCode = 0x1FFF;
constexpr int kShadeShift = 13;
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

// What a mark's shade measures.
enum class Shade : uint8_t {
  sureness,  // the lead of the winner's responsibility over the runner-up's, as a share of the two
  doubt,  // the runner-up's responsibility over the winner's; in k-means, the nearest distance over the next
  distance,        // from the winner, as a share of the reach; in a mixture, the Mahalanobis distance
  chance,          // that k-means++ picks it next: the square of that share
  responsibility,  // of one component
};

// How one model marks points.
struct ShadeParams {
  ModelView model;
  const uint16_t* codes = nullptr;  // for each cluster
  Shade shade = Shade::sureness;
  uint32_t focus = 0;  // whose responsibility; nobody's if there is no such cluster
  float reach = 1;

  KSTEP_HD bool hides(const float* point, size_t stride) const {
    return model.k > 0 && codes[best_cluster(point, stride, model).cluster] == kHiddenCode;
  }

  KSTEP_HD Mark mark(const float* point, size_t stride) const {
    return model.k == 0 ? 0 : mark(point, stride, best_cluster(point, stride, model));
  }

  KSTEP_HD Mark mark(const float* point, size_t stride, const TopTwo& top_two) const {
    const float share = fminf(fmaxf(shade_of(point, stride, top_two), 0), 1);  // never NaN
    return codes[top_two.cluster] | static_cast<uint32_t>(255.5F * share) << kShadeShift;
  }

 private:
  KSTEP_HD float shade_of(const float* point, size_t stride, const TopTwo& top_two) const {
    if (model.hard) {
      if (shade == Shade::doubt) return sqrtf(top_two.top / top_two.runner_up);
      if (shade == Shade::distance) return sqrtf(-top_two.top) / reach;
      if (shade == Shade::chance) return -top_two.top / reach / reach;
      return shade == Shade::sureness || top_two.cluster == focus ? 1 : 0;
    }
    if (shade == Shade::distance) {
      return sqrtf(2 * (model.log_norm(top_two.cluster) - top_two.top) * model.nats_per_score) / reach;
    }
    if (shade == Shade::responsibility) {
      if (focus >= model.k) return 0;
      float total = 0;
      for (uint32_t c = 0; c < model.k; ++c)
        total += share_of(score(point, stride, model, c), top_two.top, model);
      return share_of(score(point, stride, model, focus), top_two.top, model) / total;
    }
    const float ratio = share_of(top_two.runner_up, top_two.top, model);
    return shade == Shade::doubt ? ratio : (1 - ratio) / (1 + ratio);
  }
};

KSTEP_HD Mark mark_of_class(uint16_t known) { return known | 255U << kShadeShift; }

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
struct BinTransform {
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

  // The point that is nearest to the middle has the lowest rank. Its id is in the low half.
  KSTEP_HD uint64_t pick_rank(const PointsView& points, uint64_t position) const {
    const Spot at = spot(points, position);
    const float middle_spot[2] = {0.5F * static_cast<float>(width), 0.5F * static_cast<float>(height)};
    const float distance = squared_distance(at.x, at.y, middle_spot);
    uint32_t bits = 0;
    memcpy(&bits, &distance, sizeof bits);
    return uint64_t{bits} << 32 | points.id(position);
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
