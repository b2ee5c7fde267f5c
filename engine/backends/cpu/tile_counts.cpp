// Counts tiled points into the bins of a view. The view is cut into bands of rows, and one thread counts a
// whole band, so no addition is atomic.
#include <algorithm>

#include "engine/backends/cpu/passes.h"

namespace kstep::cpu {
namespace {

// The first row of each band, and then the view's height. The bands hold about as many groups each.
std::vector<uint32_t> band_edges(const Points& points, const BinTransform& transform) {
  std::vector<uint32_t> rows;  // of the middle of each group that is in view
  for (const Tile& group : points.groups()) {
    if (transform.culls(group.box)) continue;
    const auto height = static_cast<float>(transform.height);
    const float low = std::max(0.0F, transform.project_corner(group.box.low).y);
    const float high = std::min(height, transform.project_corner(group.box.high).y);
    rows.push_back(static_cast<uint32_t>((low + high) / 2));
  }
  std::ranges::sort(rows);
  const Slices bands(rows.size(), 8, 4 * static_cast<size_t>(thread_count()));
  std::vector<uint32_t> edges = {0};
  for (size_t band = 1; band < bands.size(); ++band) edges.push_back(rows[band * bands.length()]);
  edges.push_back(transform.height);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

void count_band(const Points& points, const BinTransform& transform, const RowBand& band,
                std::span<uint32_t> counts) {
  const PointsView view = points.view();
  const auto misses = [&](const Box& box) {
    return transform.culls(box) || transform.project_corner(box.high).y < static_cast<float>(band.begin) ||
           transform.project_corner(box.low).y >= static_cast<float>(band.end);
  };
  for (size_t group = 0; group < points.groups().size(); ++group) {
    if (misses(points.groups()[group].box)) continue;
    for (uint32_t i = 0; i < piece_length(view.blocks(), group, kGroupLeaves); ++i) {
      const size_t leaf = group * kGroupLeaves + i;
      const Box& box = points.leaves()[leaf].box;
      if (misses(box)) continue;
      if (const uint32_t bin = transform.bin_containing(box); bin != BinTransform::kOutside) {
        counts[bin] += view.count_in(leaf);
      } else {
        count_block(view.block(leaf), view.count_in(leaf), transform, band, counts.data());
      }
    }
  }
}

}  // namespace

void count_tiles(const Points& points, const BinTransform& transform, std::span<uint32_t> counts) {
  const std::vector<uint32_t> edges = band_edges(points, transform);
  parallel_for(edges.size() - 1, [&](size_t band) {
    count_band(points, transform, {edges[band], edges[band + 1]}, counts);
  });
}

}  // namespace kstep::cpu
