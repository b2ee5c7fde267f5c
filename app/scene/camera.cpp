// Where the plane lands on the canvas.
#include "app/scene/camera.h"

#include <algorithm>
#include <numeric>

#include "engine/data/linalg.h"

namespace kstep {

Camera camera_for(const Pane& pane, const Rect& plot_px, float pixel_ratio) {
  constexpr double kViewMargin = 1.14;  // the fitted view is this much larger than the data
  // Beyond this, equal scales would leave the data under a fifth of the width or height.
  constexpr double kMostScaleRatio = 5;
  const Plane& plane = *pane.plane;
  const auto fitted = [&](const Axis& axis, double px) {
    return pane.camera.zoom * px / (kViewMargin * (axis.high - axis.low));
  };
  Vec2 scale{fitted(plane.x, plot_px.width()), fitted(plane.y, plot_px.height())};
  const double lesser = std::min(scale.x, scale.y);
  const bool strip = plane.y.column == kStripAxis;
  const bool may_be_equal = plane.has_one_unit() && !pane.cell;
  const bool stretch =
      !may_be_equal || pane.camera.aspect == Aspect::stretch ||
      (pane.camera.aspect == Aspect::automatic && std::max(scale.x, scale.y) > kMostScaleRatio * lesser);
  if (!stretch && !strip) scale = {lesser, lesser};
  double middle_y = plane.y.middle() + pane.camera.offset[1];
  if (strip) {
    const double rug_px = std::max(1.0F, rug_height_px(plot_px));
    scale.y = 0.32 * rug_px;  // the points lie between −1 and 1
    middle_y = (plot_px.height() - rug_px) / 2 / scale.y;
  }
  return {.plot_px = plot_px,
          .middle = {plane.x.middle() + pane.camera.offset[0], middle_y},
          .px_per_unit = scale,
          .bin_px = std::max(1, static_cast<int>(pixel_ratio)),
          .stretched = stretch && !strip && may_be_equal};
}

Viewport viewport_for(const Camera& camera, std::shared_ptr<const Plane> plane) {
  const int bin_px = camera.bin_px;
  constexpr int kMarginBins = 8;
  const Rect covered = camera.plot_px.grown(static_cast<float>(kMarginBins * bin_px));
  const Vec2 origin = camera.plane_from_px({covered.left, covered.bottom});
  const auto bins = [&](float px) { return static_cast<uint32_t>(px) / static_cast<uint32_t>(bin_px); };
  return {.plane = std::move(plane),
          .origin = {static_cast<float>(origin.x), static_cast<float>(origin.y)},
          .bins_per_unit = {static_cast<float>(camera.px_per_unit.x / bin_px),
                            static_cast<float>(camera.px_per_unit.y / bin_px)},
          .width = bins(covered.width()),
          .height = bins(covered.height())};
}

std::array<double, 2> place_at(const Camera& camera, const Plane& plane, Vec2 px) {
  const Vec2 at = camera.plane_from_px(px);
  return {plane.x.value_at(at.x), plane.y.value_at(at.y)};
}

Vec2 place_of_point(const Plane& plane, const Dataset& data, uint32_t point) {
  const PlanePoint place = place_of(plane, data, point);
  return {place[0], place[1]};
}

Vec2 project(const Plane& plane, std::span<const double> point) {
  const auto along = [&](const Axis& axis) {
    if (axis.column >= 0) return point[static_cast<size_t>(axis.column)];
    return dot(point, axis.weights);
  };
  return {along(plane.x), along(plane.y)};
}

}  // namespace kstep
