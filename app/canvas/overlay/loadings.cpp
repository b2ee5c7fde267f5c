// The loadings of a plane whose axes are weighted sums: an arrow for each column that weighs much in it.
#include <algorithm>
#include <numeric>

#include "app/canvas/overlay/overlay.h"

namespace kstep {

void draw_loadings(const Pen& pen, const Scene& scene, const Dataset& data) {
  constexpr size_t kMostArrows = 8;
  const Plane& plane = *scene.plane;
  const Camera& camera = scene.camera;
  if (plane.x.column != kMixedAxis || plane.x.weights.size() != data.d()) return;
  // Where a point moves on the screen when this column alone rises.
  const auto direction_of = [&](size_t j) {
    return Vec2{plane.x.weights[j] * camera.px_per_unit.x, -plane.y.weights[j] * camera.px_per_unit.y};
  };
  std::vector<size_t> columns(data.d());
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::stable_sort(columns, std::greater(), [&](size_t j) { return direction_of(j).length(); });
  columns.resize(std::min(columns.size(), kMostArrows));

  const Vec2 mean = camera.px_from_plane(Vec2{plane.x.coordinate_of(0), plane.y.coordinate_of(0)});
  const double reach = 0.38 * std::min(camera.plot_px.width(), camera.plot_px.height());
  const double factor = reach / direction_of(columns[0]).length();
  std::vector<Rect> labels;
  pen.begin_clip(camera.plot_px);
  for (const size_t j : columns) {
    const Vec2 arrow = direction_of(j) * factor;
    if (arrow.length() < pen.px(14)) break;
    const Vec2 along = arrow * (1 / arrow.length());
    const Vec2 across{-along.y, along.x};
    const Vec2 tip = mean + arrow;
    const Vec2 neck = tip - along * pen.px(8);
    pen.line(mean, neck, pen.theme.canvas.faded(0.7F), 3.5F);
    pen.line(mean, neck, pen.theme.text, 1.3F);
    pen.polygon({tip, neck + across * pen.px(3.5F), neck - across * pen.px(3.5F)}, pen.theme.text);

    // The name lies beyond the tip, and moves on from there until it is clear of the others.
    const std::string name = pen.shortened(Font::small, data.features()[j].name, pen.px(150));
    const Vec2 half = pen.measure(Font::small, name) * 0.5 + Vec2{pen.px(3), 0};
    Vec2 middle = tip + Vec2{along.x * (half.x + pen.px(3)), along.y * (half.y + pen.px(3))};
    const auto bounds = [&] {
      return Rect{static_cast<float>(middle.x - half.x), static_cast<float>(middle.y - half.y),
                  static_cast<float>(middle.x + half.x), static_cast<float>(middle.y + half.y)};
    };
    while (std::ranges::any_of(labels, [&](const Rect& other) { return other.meets(bounds()); }))
      middle.y += along.y < 0 ? -2 : 2;
    pen.box(labels.emplace_back(bounds()), pen.theme.canvas.faded(0.75F), 3);
    pen.text(Font::small, middle, {0.5F, 0.5F}, pen.theme.text, name);
  }
  pen.end_clip();
}

}  // namespace kstep
