// The CPU's back end and rasterizer. They share one set of points, and may run at the same time.
#pragma once

#include "engine/backends/cpu/points.h"
#include "engine/raster/point_rasterizer.h"

namespace kstep::cpu {

std::unique_ptr<Backend> make_backend(std::shared_ptr<const Points> points);
std::unique_ptr<PointRasterizer> make_rasterizer(std::shared_ptr<const Points> points);

}  // namespace kstep::cpu
