// Builds the tiles of two-dimensional points: curve keys before the sort, boxes and sums after it.
#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {
namespace {

// A thread finds the index of one point on the Hilbert curve.
__global__ void keys_kernel(PointsView points, const float* knots, uint32_t* keys, uint32_t* ids) {
  const size_t i = thread_index();
  if (i >= points.n) return;
  uint32_t x = grid_cell(knots, points.point(i)[0]);
  uint32_t y = grid_cell(knots + kCurveKnots, points.point(i)[kBlockPoints]);
  uint32_t key = 0;
#pragma unroll
  for (int level = 15; level >= 0; --level) descend_curve(level, x, y, key);
  keys[i] = key;
  ids[i] = static_cast<uint32_t>(i);
}

// A thread fills one position of the sorted points. The padding repeats the last point.
__global__ void gather_kernel(PointsView unsorted, uint32_t* ids, float* sorted) {
  const size_t i = thread_index();
  if (i >= unsorted.blocks() * kBlockPoints) return;
  if (i >= unsorted.n) ids[i] = ids[unsorted.n - 1];
  const float* point = unsorted.point(ids[i]);
  sorted[offset_of(i, 2)] = point[0];
  sorted[offset_of(i, 2) + kBlockPoints] = point[kBlockPoints];
}

// A thread finds the box and the sums of one leaf. This runs once for a dataset, so it is kept simple.
__global__ void leaves_kernel(PointsView points, const float* quanta_per_unit, Tile* leaves) {
  const size_t leaf = thread_index();
  if (leaf >= points.blocks()) return;
  Tile tile = tile_of_point(points.block(leaf), quanta_per_unit);
  for (uint32_t i = 1; i < points.count_in(leaf); ++i)
    tile.merge(tile_of_point(points.block(leaf) + i, quanta_per_unit));
  leaves[leaf] = tile;
}

// A thread merges the leaves of one group.
__global__ void groups_kernel(PointsView points, const Tile* leaves, Tile* groups) {
  const size_t group = thread_index();
  if (group < groups_for(points.n)) groups[group] = tile_of_group(leaves, points.blocks(), group);
}

}  // namespace

void write_curve_keys(const Stream& stream, PointsView points, const float* knots, uint32_t* keys,
                      uint32_t* ids) {
  launch<keys_kernel>(stream, "placing points on the curve", points.n, points, knots, keys, ids);
}

void write_tiles(const Stream& stream, PointsView unsorted, uint32_t* ids, const float* quanta_per_unit,
                 float* sorted, Tile* leaves, Tile* groups) {
  const PointsView points{.values = sorted, .ids = ids, .n = unsorted.n, .d = 2};
  launch<gather_kernel>(stream, "reordering points", points.blocks() * kBlockPoints, unsorted, ids, sorted);
  launch<leaves_kernel>(stream, "building leaves", points.blocks(), points, quanta_per_unit, leaves);
  launch<groups_kernel>(stream, "building groups", groups_for(points.n), points, leaves, groups);
}

}  // namespace kstep::cuda
