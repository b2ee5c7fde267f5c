// Two-dimensional points, sorted along a Hilbert curve into tiles that know their box and exact sums.
//
// A leaf is one block of sorted points, and a group is 32 leaves. Passes and painters take a tile whole, or
// skip it, when its box settles the matter.
#pragma once

#include <vector>

#include "engine/data/blocks.h"
#include "engine/data/fixed_point.h"

namespace kstep {

class Dataset;

constexpr uint32_t kGroupLeaves = 32;
constexpr uint32_t kGroupPoints = kGroupLeaves * kBlockPoints;

struct Box {
  float low[2];
  float high[2];
};

struct Tile {
  Box box;
  Fixed sum[2];

  KSTEP_HD void absorb(const Tile& other) {
    for (int j = 0; j < 2; ++j) {
      box.low[j] = other.box.low[j] < box.low[j] ? other.box.low[j] : box.low[j];
      box.high[j] = other.box.high[j] > box.high[j] ? other.box.high[j] : box.high[j];
      sum[j] += other.sum[j];
    }
  }
};

struct TilesView {
  const Tile* leaves = nullptr;  // null where the points are not tiled
  const Tile* groups = nullptr;
};

KSTEP_HD size_t groups_for(uint64_t points) { return (points + kGroupPoints - 1) / kGroupPoints; }

// `point` is within a block.
KSTEP_HD Tile tile_of_point(const float* point, const float* quanta_per_unit) {
  const float x = point[0];
  const float y = point[kBlockPoints];
  return {{{x, y}, {x, y}}, {to_fixed(x * quanta_per_unit[0]), to_fixed(y * quanta_per_unit[1])}};
}

KSTEP_HD Tile tile_of_group(const Tile* leaves, size_t leaf_count, size_t group) {
  Tile tile = leaves[group * kGroupLeaves];
  const uint32_t count = piece_length(leaf_count, group, kGroupLeaves);
  for (uint32_t i = 1; i < count; ++i) tile.absorb(leaves[group * kGroupLeaves + i]);
  return tile;
}

// The curve runs through a grid whose lines follow each column's quantiles, so that a far outlier or a heavy
// tail does not squeeze all other points into a few cells.
constexpr uint32_t kCurveSpans = 1024;
std::vector<float> curve_knots(const Dataset& data);  // 2 × (kCurveSpans + 1)

// Halves the range of spans that a coordinate can be in. It has no branch, which would be unpredictable.
KSTEP_HD uint32_t narrow_span(const float* knots, float x, uint32_t span, uint32_t half) {
  return span + (half & (0 - static_cast<uint32_t>(knots[span + half] <= x)));
}

// The grid line, from 0 to 65535, of a coordinate in that span.
KSTEP_HD uint32_t grid_line_in(const float* knots, float x, uint32_t span) {
  const float within = (x - knots[span]) / (knots[span + 1] - knots[span] + 1e-30F) * 64;
  return span * 64 + static_cast<int32_t>(within < 0 ? 0 : within > 63 ? 63 : within);
}

KSTEP_HD uint32_t grid_line(const float* knots, float x) {
  uint32_t span = 0;
  for (uint32_t half = kCurveSpans / 2; half > 0; half /= 2) span = narrow_span(knots, x, span, half);
  return grid_line_in(knots, x, span);
}

// One of the 16 levels of the walk down the curve, from the top bit to the lowest. It has no branch, so that
// a loop over many points becomes vector code.
KSTEP_HD void descend_curve(int level, uint32_t& x, uint32_t& y, uint32_t& key) {
  const uint32_t right = (x >> level) & 1;
  const uint32_t up = (y >> level) & 1;
  key = (key << 2) | ((right * 3) ^ up);
  const uint32_t lower = up - 1;  // all ones in the two quadrants that are turned
  const uint32_t turn = ((x ^ y) ^ (0 - right)) & lower;
  x ^= turn;
  y ^= turn;
}

}  // namespace kstep
