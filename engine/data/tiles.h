// Two-dimensional points, sorted along a Hilbert curve into tiles that know their bounding box and exact
// sums.
//
// Tiles have two levels. A leaf is one block of sorted points, and a group is 32 leaves, one for each lane of
// a warp. If a box shows that all its points have one label, or are out of view, a pass need not read them.
//
//   groups  |                group 0                 |       group 1 ...
//   leaves  |  leaf 0  |  leaf 1  | ... |  leaf 31   |  leaf 32   | ...
//   points  |  0..255  | 256..511 | ... | 7936..8191 | 8192..8447 | ...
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
  Fixed sum[2];  // of the points' coordinates

  KSTEP_HD void merge(const Tile& other) {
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

// `point` is the address of a first coordinate within a block.
KSTEP_HD Tile tile_of_point(const float* point, const float* quanta_per_unit) {
  const float x = point[0];
  const float y = point[kBlockPoints];
  return {{{x, y}, {x, y}}, {to_fixed(x * quanta_per_unit[0]), to_fixed(y * quanta_per_unit[1])}};
}

KSTEP_HD Tile tile_of_group(const Tile* leaves, size_t leaf_count, size_t group) {
  Tile tile = leaves[group * kGroupLeaves];
  const uint32_t count = piece_length(leaf_count, group, kGroupLeaves);
  for (uint32_t i = 1; i < count; ++i) tile.merge(leaves[group * kGroupLeaves + i]);
  return tile;
}

// The curve runs through a grid of 65,536 × 65,536 cells. Each axis is cut at the column's quantiles, the
// *knots*, into 1,024 spans, and each span evenly into 64 cells. So a far outlier or a heavy tail does not
// squeeze all other points into a few cells.
constexpr uint32_t kCurveSpans = 1024;
constexpr uint32_t kCurveKnots = kCurveSpans + 1;
std::vector<float> curve_knots(const Dataset& data);  // those of x, then those of y

// One step of the binary search for the span that holds x. It uses a mask, since a branch would be
// mispredicted half of the time.
KSTEP_HD uint32_t narrow_span(const float* knots, float x, uint32_t span, uint32_t half) {
  return span + (half & (0 - static_cast<uint32_t>(knots[span + half] <= x)));
}

// The grid cell along one axis, from 0 to 65535, of a coordinate that lies in `span`.
KSTEP_HD uint32_t grid_cell_in(const float* knots, float x, uint32_t span) {
  const float within = (x - knots[span]) / (knots[span + 1] - knots[span] + 1e-30F) * 64;
  return span * 64 + static_cast<int32_t>(within < 0 ? 0 : within > 63 ? 63 : within);
}

KSTEP_HD uint32_t grid_cell(const float* knots, float x) {
  uint32_t span = 0;
  for (uint32_t half = kCurveSpans / 2; half > 0; half /= 2) span = narrow_span(knots, x, span, half);
  return grid_cell_in(knots, x, span);
}

// One level of the conversion from a cell (x, y) to its index on the Hilbert curve. Called for levels 15 down
// to 0, it appends two bits to `key` each time. It has no branch, so that a loop over points is vectorised.
KSTEP_HD void descend_curve(int level, uint32_t& x, uint32_t& y, uint32_t& key) {
  const uint32_t right = (x >> level) & 1;
  const uint32_t up = (y >> level) & 1;
  key = (key << 2) | ((right * 3) ^ up);
  const uint32_t lower = up - 1;  // all ones in the two lower quadrants, where the curve is reflected
  const uint32_t turn = ((x ^ y) ^ (0 - right)) & lower;
  x ^= turn;
  y ^= turn;
}

}  // namespace kstep
