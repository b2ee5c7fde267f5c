// The k-means assignment on tiles. The list of candidate centroids shrinks from all, to a group's, to a
// leaf's. Once a single one is left, the tile's stored sums are added and its points are never read.
#include "engine/backends/cpu/passes.h"

namespace kstep::cpu {
namespace {

// The centroids that can be the nearest somewhere in a box, under the present model and the previous one.
struct CandidateLists {
  std::vector<uint16_t> now;
  std::vector<uint16_t> before;

  bool has_one_label() const { return now.size() == 1 && before.size() <= 1; }
};

// Each thread needs its own.
class TileAssigner {
 public:
  TileAssigner(const Points& points, const ModelView& centroids, const ModelView& previous, ExactSums& sums)
      : points_(points), centroids_(centroids), previous_(previous), sums_(sums) {}

  void add_group(size_t group) {
    const PointsView view = points_.view();
    if (add_whole(points_.groups()[group], piece_length(view.n, group, kGroupPoints), all_, in_group_))
      return;
    for (uint32_t i = 0; i < piece_length(view.blocks(), group, kGroupLeaves); ++i) {
      const size_t leaf = group * kGroupLeaves + i;
      if (!add_whole(points_.leaves()[leaf], view.count_in(leaf), in_group_, in_leaf_)) {
        add_points(view.block(leaf), view.count_in(leaf));
      }
    }
  }

 private:
  // Narrows `outer` to `inner` for this tile. If that leaves one label, adds the tile and returns true.
  bool add_whole(const Tile& tile, uint32_t count, const CandidateLists& outer, CandidateLists& inner) {
    narrow_candidates(tile.box, centroids_, outer.now, inner.now);
    narrow_candidates(tile.box, previous_, outer.before, inner.before);
    if (!inner.has_one_label()) return false;
    add(inner.now[0], count, tile);
    if (!inner.before.empty() && inner.before[0] != inner.now[0]) sums_.changed += count;
    return true;
  }

  void add_points(const float* block, uint32_t count) {
    BlockLabels now;
    BlockLabels before;
    BlockFloats distances;
    find_nearest(block, centroids_, in_leaf_.now, now, distances);
    for (uint32_t i = 0; i < count; ++i) add(now[i], 1, tile_of_point(block + i, points_.quanta_per_unit()));
    if (previous_.k == 0) return;
    find_nearest(block, previous_, in_leaf_.before, before, distances);
    for (uint32_t i = 0; i < count; ++i) sums_.changed += now[i] != before[i] ? 1 : 0;
  }

  void add(size_t cluster, uint32_t count, const Tile& tile) {
    sums_.counts[cluster] += count;
    sums_.sums[2 * cluster] += tile.sum[0];
    sums_.sums[2 * cluster + 1] += tile.sum[1];
  }

  const Points& points_;
  const ModelView& centroids_;
  const ModelView& previous_;
  ExactSums& sums_;
  CandidateLists all_{all_clusters(centroids_.k), all_clusters(previous_.k)};
  CandidateLists in_group_;
  CandidateLists in_leaf_;
};

}  // namespace

ExactSums kmeans_on_tiles(const Points& points, const ModelView& centroids, const ModelView& previous,
                          Progress& progress) {
  ExactSums total(centroids.k, centroids.d);
  sum_over(points.groups().size(), 4, centroids, total, [&](size_t begin, size_t end, ExactSums& sums) {
    TileAssigner assigner(points, centroids, previous, sums);
    for (size_t group = begin; group < end; ++group) assigner.add_group(group);
    progress.advance((end - begin) * kGroupLeaves);
  });
  return total;
}

}  // namespace kstep::cpu
