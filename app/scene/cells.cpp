// Voronoi cells, by cutting a polygon down with one bisector after another.
#include "app/scene/cells.h"

#include <algorithm>

namespace kstep {

Polygon voronoi_cell(Polygon bounds, const std::vector<Vec2>& sites, size_t own) {
  for (size_t other = 0; other < sites.size() && !bounds.empty(); ++other) {
    const Vec2 normal = sites[other] - sites[own];
    if (other < own && normal.dot(normal) == 0) return {};
    const Vec2 halfway = (sites[other] + sites[own]) * 0.5;
    const auto beyond = [&](Vec2 p) { return (p - halfway).dot(normal); };
    if (std::ranges::none_of(bounds, [&](Vec2 p) { return beyond(p) > 0; })) continue;
    Polygon kept;
    for (size_t i = 0; i < bounds.size(); ++i) {
      const Vec2 a = bounds[i];
      const Vec2 b = bounds[(i + 1) % bounds.size()];
      if (beyond(a) <= 0) kept.push_back(a);
      if ((beyond(a) > 0) != (beyond(b) > 0))
        kept.push_back(a + (b - a) * (beyond(a) / (beyond(a) - beyond(b))));
    }
    bounds = std::move(kept);
  }
  return bounds;
}

}  // namespace kstep
