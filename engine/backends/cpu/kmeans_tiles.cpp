// The k-means assignment on tiles.
#include "engine/backends/cpu/passes.h"

namespace kstep::cpu {
namespace {

// The clusters that can win in a box, under the present centres and under the previous ones.
struct Rivals {
  std::vector<uint16_t> now;
  std::vector<uint16_t> before;

  bool settled() const { return now.size() == 1 && before.size() <= 1; }
};

class TileWalk {
 public:
  TileWalk(const Points& points, const ModelView& centres, const ModelView& previous, ExactSums& sums)
      : points_(points), centres_(centres), previous_(previous), sums_(sums) {}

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
  bool add_whole(const Tile& tile, uint32_t count, const Rivals& outer, Rivals& inner) {
    narrow_candidates(tile.box, centres_, outer.now, inner.now);
    narrow_candidates(tile.box, previous_, outer.before, inner.before);
    if (!inner.settled()) return false;
    add(inner.now[0], count, tile);
    if (!inner.before.empty() && inner.before[0] != inner.now[0]) sums_.changed += count;
    return true;
  }

  void add_points(const float* block, uint32_t count) {
    BlockLabels now;
    BlockLabels before;
    BlockFloats distances;
    find_nearest(block, centres_, in_leaf_.now, now, distances);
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
  const ModelView& centres_;
  const ModelView& previous_;
  ExactSums& sums_;
  Rivals all_{all_clusters(centres_.k), all_clusters(previous_.k)};
  Rivals in_group_;
  Rivals in_leaf_;
};

}  // namespace

ExactSums kmeans_on_tiles(const Points& points, const ModelView& centres, const ModelView& previous,
                          Progress& progress) {
  return sum_over(points.groups().size(), 4, centres, [&](size_t begin, size_t end, ExactSums& sums) {
    TileWalk walk(points, centres, previous, sums);
    for (size_t group = begin; group < end; ++group) walk.add_group(group);
    progress.advance((end - begin) * kGroupLeaves);
  });
}

}  // namespace kstep::cpu
