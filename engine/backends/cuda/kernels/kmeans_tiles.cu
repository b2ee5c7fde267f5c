// The k-means assignment on tiles. One kernel adds every tile that has a single possible centre and lists the
// other leaves; a second opens those.
#include "engine/backends/cuda/kernels/warp.cuh"
#include "engine/backends/float32/pruning.h"

namespace kstep::cuda {
namespace {

constexpr uint32_t kContested = ~uint32_t{0};
constexpr size_t kOpeningWarps = 8192;

__device__ const float* centre(const ModelView& centres, uint32_t c) { return centres.values + 2 * c; }

__device__ uint32_t nearest_to_middle(const Box& box, const ModelView& centres) {
  unsigned long long best = ~0ULL;
  for (uint32_t c = lane(); c < centres.k; c += kLanes)
    best = min(best, ranked(distance_from_middle(box, centre(centres, c)), c));
  return static_cast<uint32_t>(warp_min(best));
}

__device__ Shortlist<false> rivals_of(const float* leader, const Box& box, const ModelView& centres) {
  return {centres.k, [&](uint32_t c) { return can_win(box, centre(centres, c), leader); }};
}

// The centres that can win a point of one box, found by the whole warp.
class Candidates {
 public:
  __device__ Candidates(const Box box, const ModelView& centres)
      : centres_(centres),
        leader_(nearest_to_middle(box, centres)),
        list_(rivals_of(centre(centres, leader_), box, centres)) {}

  template <typename Visit>
  __device__ void each(const Visit& visit) const {
    list_.each(visit);
  }

  __device__ uint32_t sole() const { return list_.size() == 1 ? leader_ : kContested; }

  // The same for a smaller box, which each lane chooses for itself.
  __device__ uint32_t sole_within(const Box& inner) const {
    uint32_t leader = leader_;
    float least = INFINITY;
    each([&](uint32_t c) {
      const float distance = distance_from_middle(inner, centre(centres_, c));
      if (distance < least) leader = c;
      least = fminf(least, distance);
    });
    uint32_t count = 0;
    each([&](uint32_t c) { count += can_win(inner, centre(centres_, c), centre(centres_, leader)); });
    return count == 1 ? leader : kContested;
  }

  __device__ void label(const float (&x)[kLanePoints], const float (&y)[kLanePoints],
                        uint32_t (&labels)[kLanePoints]) const {
    float least[kLanePoints];
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      least[p] = INFINITY;
      labels[p] = leader_;
    }
    each([&](uint32_t c) {
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p) {
        const float distance = squared_distance(x[p], y[p], centre(centres_, c));
        if (distance < least[p]) labels[p] = c;
        least[p] = fminf(least[p], distance);
      }
    });
  }

 private:
  ModelView centres_;
  uint32_t leader_;
  Shortlist<false> list_;
};

__device__ void add_tile(const Tally& tally, const Tile& tile, uint32_t count, uint32_t now,
                         uint32_t before) {
  tally.add_count(now, count);
  tally.add_sum(now, 0, tile.sum[0]);
  tally.add_sum(now, 1, tile.sum[1]);
  if (now != before) tally.add_changed(count);
}

// A warp to a group, then a lane to each of its leaves.
__global__ void whole_tiles_kernel(PointsView points, TilesView tiles, ModelView centres, ModelView previous,
                                   uint32_t* open_leaves, Tally all) {
  const size_t group = warp_index();
  if (group >= groups_for(points.n)) return;
  const Tally tally = all.copy_for(group);
  const Candidates now(tiles.groups[group].box, centres);
  const Candidates before(tiles.groups[group].box, previous);
  uint32_t winner = now.sole();
  uint32_t last_winner = before.sole();
  if (winner != kContested && last_winner != kContested) {
    if (lane() == 0)
      add_tile(tally, tiles.groups[group], piece_length(points.n, group, kGroupPoints), winner, last_winner);
    return;
  }
  const size_t leaf = group * kGroupLeaves + lane();
  const Tile tile = tiles.leaves[leaf < points.blocks() ? leaf : points.blocks() - 1];
  winner = now.sole_within(tile.box);
  last_winner = before.sole_within(tile.box);
  if (leaf >= points.blocks()) return;
  if (winner != kContested && last_winner != kContested) {
    add_tile(tally, tile, points.count_in(leaf), winner, last_winner);
  } else {
    open_leaves[atomicAdd(all.cells + Tally::kOpenLeaves, 1ULL)] = static_cast<uint32_t>(leaf);
  }
}

// Adds one column of the points that have label c.
__device__ void add_column(const Tally& tally, uint32_t c, uint32_t j, const float (&values)[kLanePoints],
                           const uint32_t (&labels)[kLanePoints], float quanta_per_unit) {
  long long sum = 0;
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    const float quanta = labels[p] == c ? values[p] * quanta_per_unit : 0;
    if (is_narrow(quanta)) {
      sum += llrintf(quanta);
    } else {
      tally.add_sum(c, j, to_fixed(quanta));
    }
  }
  sum = warp_sum(sum);
  if (lane() == 0) tally.add_sum(c, j, sum);
}

__global__ void open_leaves_kernel(PointsView points, TilesView tiles, const float* quanta_per_unit,
                                   ModelView centres, ModelView previous, const uint32_t* open_leaves,
                                   size_t warps, Tally all) {
  if (warp_index() >= warps) return;
  const size_t count_open = all.cells[Tally::kOpenLeaves];
  const Tally tally = all.copy_for(warp_index());
  for (size_t item = warp_index(); item < count_open; item += warps) {
    const uint32_t leaf = open_leaves[item];
    float x[kLanePoints];
    float y[kLanePoints];
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      x[p] = points.block(leaf)[p * kLanes + lane()];
      y[p] = points.block(leaf)[kBlockPoints + p * kLanes + lane()];
    }
    uint32_t labels[kLanePoints];
    uint32_t last_labels[kLanePoints];
    const Candidates now(tiles.leaves[leaf].box, centres);
    now.label(x, y, labels);
    Candidates(tiles.leaves[leaf].box, previous).label(x, y, last_labels);

    uint32_t changed = 0;
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      if (p * kLanes + lane() >= points.count_in(leaf)) labels[p] = last_labels[p] = kContested;  // padding
      changed += labels[p] != last_labels[p];
    }
    changed = warp_sum(changed);
    if (lane() == 0) tally.add_changed(changed);

    now.each([&](uint32_t c) {
      uint32_t count = 0;
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p) count += labels[p] == c;
      count = warp_sum(count);
      if (count == 0) return;
      if (lane() == 0) tally.add_count(c, count);
      add_column(tally, c, 0, x, labels, quanta_per_unit[0]);
      add_column(tally, c, 1, y, labels, quanta_per_unit[1]);
    });
  }
}

}  // namespace

void kmeans_on_tiles(const Stream& stream, PointsView points, TilesView tiles, const float* quanta_per_unit,
                     ModelView centres, ModelView previous, uint32_t* open_leaves, Tally tally) {
  if (previous.k == 0) previous = centres;  // and so nothing changes
  const size_t warps = std::min(kOpeningWarps, points.blocks());
  launch<whole_tiles_kernel>(stream, "assigning tiles", groups_for(points.n) * kLanes, points, tiles, centres,
                             previous, open_leaves, tally);
  launch<open_leaves_kernel>(stream, "assigning border points", warps * kLanes, points, tiles,
                             quanta_per_unit, centres, previous, open_leaves, warps, tally);
}

}  // namespace kstep::cuda
