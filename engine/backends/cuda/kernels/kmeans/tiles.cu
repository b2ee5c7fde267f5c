// The k-means assignment on tiles, in two kernels. The first adds the stored sums of each tile whose points
// all have one label, and lists the other leaves, which lie on a boundary between clusters. The second labels
// only those leaves point by point.
//
// There is no label cache. To count the changed labels, both kernels also label under the previous centroids.
#include "engine/backends/cuda/kernels/common/cluster_set.cuh"
#include "engine/backends/float32/pruning.h"

namespace kstep::cuda {
namespace {

constexpr uint32_t kNoSingleLabel = ~uint32_t{0};
constexpr size_t kBoundaryWarps = 8192;

__device__ const float* centroid(const ModelView& centroids, uint32_t c) { return centroids.values + 2 * c; }

// Sorts by distance, and then by cluster, so that the minimum is an arg-min.
__device__ unsigned long long distance_key(float distance, uint32_t c) {
  return static_cast<unsigned long long>(__float_as_uint(distance)) << 32 | c;
}

// The centroid that is nearest to the middle of the box. The lanes share the search.
__device__ uint32_t nearest_to_middle(const Box& box, const ModelView& centroids) {
  unsigned long long best = ~0ULL;
  for (uint32_t c = lane(); c < centroids.k; c += kLanes)
    best = min(best, distance_key(distance_from_middle(box, centroid(centroids, c)), c));
  return static_cast<uint32_t>(warp_min(best));
}

__device__ ClusterSet<false> candidates_in(const float* reference, const Box& box,
                                           const ModelView& centroids) {
  return {centroids.k, [&](uint32_t c) { return can_be_nearest(box, centroid(centroids, c), reference); }};
}

// The centroids that can be the nearest somewhere in a box. The whole warp must call each function.
class BoxCandidates {
 public:
  __device__ BoxCandidates(const Box box, const ModelView& centroids)
      : centroids_(centroids),
        reference_(nearest_to_middle(box, centroids)),
        set_(candidates_in(centroid(centroids, reference_), box, centroids)) {}

  template <typename Visit>
  __device__ void for_each(const Visit& visit) const {
    set_.for_each(visit);
  }

  // The label of all points in the box, or kNoSingleLabel.
  __device__ uint32_t single_label() const { return set_.size() == 1 ? reference_ : kNoSingleLabel; }

  // The label of all points in a smaller box inside this one, or kNoSingleLabel. Each lane may pass another.
  __device__ uint32_t single_label_within(const Box& inner) const {
    uint32_t reference = reference_;
    float least = INFINITY;
    for_each([&](uint32_t c) {
      const float distance = distance_from_middle(inner, centroid(centroids_, c));
      if (distance < least) reference = c;
      least = fminf(least, distance);
    });
    uint32_t count = 0;
    for_each([&](uint32_t c) {
      count += can_be_nearest(inner, centroid(centroids_, c), centroid(centroids_, reference));
    });
    return count == 1 ? reference : kNoSingleLabel;
  }

  // Labels the lane's points, which must lie in the box.
  __device__ void label(const float (&x)[kLanePoints], const float (&y)[kLanePoints],
                        uint32_t (&labels)[kLanePoints]) const {
    float least[kLanePoints];
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      least[p] = INFINITY;
      labels[p] = reference_;
    }
    for_each([&](uint32_t c) {
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p) {
        const float distance = squared_distance(x[p], y[p], centroid(centroids_, c));
        if (distance < least[p]) labels[p] = c;
        least[p] = fminf(least[p], distance);
      }
    });
  }

 private:
  ModelView centroids_;
  uint32_t reference_;  // the centroid that the others were tested against
  ClusterSet<false> set_;
};

__device__ void add_tile(const AtomicSums& sums, const Tile& tile, uint32_t count, uint32_t now,
                         uint32_t before) {
  sums.add_count(now, count);
  sums.add_sum(now, 0, tile.sum[0]);
  sums.add_sum(now, 1, tile.sum[1]);
  if (now != before) sums.add_changed(count);
}

// A warp takes a group, and prunes all k centroids against its box. If more than one is left, each lane takes
// one of the group's 32 leaves, and prunes those that are left against the leaf's box.
__global__ void whole_tiles_kernel(PointsView points, TilesView tiles, ModelView centroids,
                                   ModelView previous, uint32_t* boundary_leaves, AtomicSums all_sums) {
  const size_t group = warp_index();
  if (group >= groups_for(points.n)) return;
  const AtomicSums sums = all_sums.replica_for(group);
  const BoxCandidates now(tiles.groups[group].box, centroids);
  const BoxCandidates before(tiles.groups[group].box, previous);
  uint32_t label = now.single_label();
  uint32_t previous_label = before.single_label();
  if (label != kNoSingleLabel && previous_label != kNoSingleLabel) {
    if (lane() == 0)
      add_tile(sums, tiles.groups[group], piece_length(points.n, group, kGroupPoints), label, previous_label);
    return;
  }
  const size_t leaf = group * kGroupLeaves + lane();
  const Tile tile = tiles.leaves[leaf < points.blocks() ? leaf : points.blocks() - 1];
  label = now.single_label_within(tile.box);
  previous_label = before.single_label_within(tile.box);
  if (leaf >= points.blocks()) return;
  if (label != kNoSingleLabel && previous_label != kNoSingleLabel) {
    add_tile(sums, tile, points.count_in(leaf), label, previous_label);
  } else {
    boundary_leaves[atomicAdd(all_sums.cells + AtomicSums::kBoundaryLeavesAt, 1ULL)] =
        static_cast<uint32_t>(leaf);
  }
}

// Adds column j of the leaf's points that have label c. The warp adds them up in 64 bits, and makes one
// 128-bit add. Only a far outlier needs an add of its own.
__device__ void add_column(const AtomicSums& sums, uint32_t c, uint32_t j, const float (&values)[kLanePoints],
                           const uint32_t (&labels)[kLanePoints], float quanta_per_unit) {
  long long sum = 0;
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    const float quanta = labels[p] == c ? values[p] * quanta_per_unit : 0;
    if (is_narrow(quanta)) {
      sum += llrintf(quanta);
    } else {
      sums.add_sum(c, j, to_fixed(quanta));
    }
  }
  sum = warp_sum(sum);
  if (lane() == 0) sums.add_sum(c, j, sum);
}

// A warp takes a listed leaf at a time, with 8 points for each lane. The grid has a fixed size, and reads the
// length of the list itself, so that the host need not wait for the first kernel.
__global__ void boundary_leaves_kernel(PointsView points, TilesView tiles, const float* quanta_per_unit,
                                       ModelView centroids, ModelView previous,
                                       const uint32_t* boundary_leaves, size_t warps, AtomicSums all_sums) {
  if (warp_index() >= warps) return;
  const size_t boundary_count = all_sums.cells[AtomicSums::kBoundaryLeavesAt];
  const AtomicSums sums = all_sums.replica_for(warp_index());
  for (size_t item = warp_index(); item < boundary_count; item += warps) {
    const uint32_t leaf = boundary_leaves[item];
    float x[kLanePoints];
    float y[kLanePoints];
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      x[p] = points.block(leaf)[lane_point(p)];
      y[p] = points.block(leaf)[kBlockPoints + lane_point(p)];
    }
    uint32_t labels[kLanePoints];
    uint32_t previous_labels[kLanePoints];
    const BoxCandidates now(tiles.leaves[leaf].box, centroids);
    now.label(x, y, labels);
    BoxCandidates(tiles.leaves[leaf].box, previous).label(x, y, previous_labels);

    uint32_t changed = 0;
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      if (lane_point(p) >= points.count_in(leaf)) {  // padding, which must match no cluster
        previous_labels[p] = kNoSingleLabel;
        labels[p] = kNoSingleLabel;
      }
      changed += labels[p] != previous_labels[p];
    }
    changed = warp_sum(changed);
    if (lane() == 0) sums.add_changed(changed);

    now.for_each([&](uint32_t c) {
      uint32_t count = 0;
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p) count += labels[p] == c;
      count = warp_sum(count);
      if (count == 0) return;
      if (lane() == 0) sums.add_count(c, count);
      add_column(sums, c, 0, x, labels, quanta_per_unit[0]);
      add_column(sums, c, 1, y, labels, quanta_per_unit[1]);
    });
  }
}

}  // namespace

void kmeans_on_tiles(const Stream& stream, PointsView points, TilesView tiles, const float* quanta_per_unit,
                     ModelView centroids, ModelView previous, uint32_t* boundary_leaves, AtomicSums sums) {
  if (previous.k == 0) previous = centroids;  // so that no label counts as changed
  const size_t warps = std::min(kBoundaryWarps, points.blocks());
  launch<whole_tiles_kernel>(stream, "assigning tiles", groups_for(points.n) * kLanes, points, tiles,
                             centroids, previous, boundary_leaves, sums);
  launch<boundary_leaves_kernel>(stream, "assigning border points", warps * kLanes, points, tiles,
                                 quanta_per_unit, centroids, previous, boundary_leaves, warps, sums);
}

}  // namespace kstep::cuda
