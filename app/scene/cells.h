// Voronoi cells: where in the plane each centroid is the nearest.
#pragma once

#include <vector>

#include "app/scene/camera.h"

namespace kstep {

using Polygon = std::vector<Vec2>;

// The part of a convex polygon that is nearer to sites[own] than to any other site. Of equal sites, the first
// gets the cell.
Polygon voronoi_cell(Polygon bounds, const std::vector<Vec2>& sites, size_t own);

}  // namespace kstep
