// How fast a fit steps and is drawn.
#pragma once

#include "engine/algorithms/fit.h"
#include "engine/raster/point_rasterizer.h"

namespace kstep {

// Each time is the median of several, in milliseconds.
struct FitTiming {
  int iterations = 0;
  double iteration_ms = 0;      // an assignment and an update, averaged over the iterations
  double picture_ms = 0;        // 1920 × 1080, of a new step under a still camera
  double moved_picture_ms = 0;  // the same after the camera has moved, which visits the points
};

// Times the last stage of the plan's first run, from its start, after a run to warm up. The plan must stop by
// count alone.
FitTiming time_fit(const Plan& plan, FitContext& fit_context, PointRasterizer& rasterizer,
                   const std::shared_ptr<const Plane>& plane);

}  // namespace kstep
