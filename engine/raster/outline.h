// The test of whether a point lies inside a lasso: one source for the CPU and CUDA.
//
// The lasso's bounding box is cut into horizontal bands, and each band lists the edges that cross it. A point
// is then tested against two or three edges, however many the lasso has.
#pragma once

#include "engine/raster/bin_transform.h"

namespace kstep {

struct OutlineEdge {
  GridPoint from, to;
};

// An Outline as kernels read it.
struct OutlineView {
  const OutlineEdge* edges;
  const uint32_t* band_starts;  // band b has the edges from band_starts[b] up to band_starts[b + 1]

  // `at` must be within the outline's window. A place that the lasso goes round twice is inside it too.
  KSTEP_HD bool contains(GridPoint at) const {
    const auto band = static_cast<uint32_t>(at.y);
    int winding = 0;
    for (uint32_t e = band_starts[band]; e < band_starts[band + 1]; ++e) {
      const auto [from, to] = edges[e];
      const float side = (to.x - from.x) * (at.y - from.y) - (at.x - from.x) * (to.y - from.y);
      if (from.y <= at.y && at.y < to.y && side > 0) ++winding;
      if (to.y <= at.y && at.y < from.y && side < 0) --winding;
    }
    return winding != 0;
  }
};

}  // namespace kstep
