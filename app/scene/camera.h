// Where the plane lands on the canvas. Pixels are physical ones, counted from the top left.
#pragma once

#include <cmath>

#include "app/view/view.h"

namespace kstep {

struct Vec2 {
  double x = 0;
  double y = 0;

  Vec2 operator+(Vec2 other) const { return {x + other.x, y + other.y}; }
  Vec2 operator-(Vec2 other) const { return {x - other.x, y - other.y}; }
  Vec2 operator*(double factor) const { return {x * factor, y * factor}; }
  double dot(Vec2 other) const { return x * other.x + y * other.y; }
  double length() const { return std::hypot(x, y); }
};

struct Rect {
  float left = 0, top = 0, right = 0, bottom = 0;

  float width() const { return right - left; }
  float height() const { return bottom - top; }
  Vec2 middle() const { return {(left + right) / 2, (top + bottom) / 2}; }
  bool contains(Vec2 p) const { return p.x >= left && p.x < right && p.y >= top && p.y < bottom; }
  bool meets(const Rect& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
  // A rectangle of the given top and size that is centred horizontally in this one.
  Rect centred(float its_top, float its_width, float its_height) const {
    const float its_left = std::round((left + right) / 2 - its_width / 2);
    return {its_left, its_top, its_left + its_width, its_top + its_height};
  }
  Rect grown(float by) const { return {left - by, top - by, right + by, bottom + by}; }
};

struct Camera {
  Rect plot_px;
  Vec2 middle;  // in the plane
  Vec2 px_per_unit{1, 1};
  int bin_px = 1;          // the side of one of the squares that points are counted into
  bool stretched = false;  // the two scales differ, so distances are not as they look

  Vec2 px_from_plane(Vec2 p) const {
    return plot_px.middle() + Vec2{(p.x - middle.x) * px_per_unit.x, (middle.y - p.y) * px_per_unit.y};
  }
  Vec2 plane_from_px(Vec2 px) const {
    const Vec2 offset = px - plot_px.middle();
    return {middle.x + offset.x / px_per_unit.x, middle.y - offset.y / px_per_unit.y};
  }
};

// The points of a single column are spread over a *rug* of this height, along the bottom of the plot.
inline float rug_height_px(const Rect& plot_px) { return std::round(0.12F * plot_px.height()); }

Camera camera_for(const Pane& pane, const Rect& plot_px, float pixel_ratio);

// The grid of bins over the plot, with a margin so that sprites at its edge are not lost.
Viewport viewport_for(const Camera& camera, std::shared_ptr<const Plane> plane);

// What the axes read at a pixel.
std::array<double, 2> place_at(const Camera& camera, const Plane& plane, Vec2 px);

Vec2 project(const Plane& plane, std::span<const double> point);
// Where a point is drawn in the plane. See place_of.
Vec2 place_of_point(const Plane& plane, const Dataset& data, uint32_t point);

}  // namespace kstep
