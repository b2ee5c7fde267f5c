// The inset that charts the objective over the half-steps of the present stage.
#include <algorithm>

#include "app/canvas/gui/chart_drawing.h"
#include "app/canvas/overlay/overlay.h"
#include "app/scene/chart/run_charts.h"

namespace kstep {
namespace {

// Bottom right, bottom left and top left. The top right is kept for the legend.
constexpr int kCorners = 3;

Rect inset_rect(const Rect& plot, int corner, float scale) {
  const float width = std::round(232 * scale);
  const float height = std::round(112 * scale);
  const Rect inside = plot.grown(-std::round(10 * scale));
  const float left = corner == 0 ? inside.right - width : inside.left;
  const float top = corner == 2 ? inside.top : inside.bottom - height;
  return {left, top, left + width, top + height};
}

}  // namespace

Rect place_objective_plot(const Camera& fitted, const Plane& plane, const Dataset& data, float scale,
                          bool avoids_top) {
  const Rect size = inset_rect(fitted.plot_px, 0, scale);
  if (fitted.plot_px.width() < 2 * size.width() || fitted.plot_px.height() < 2 * size.height()) return {};
  std::array<int, kCorners> hidden{};
  for (const std::vector<double>& point : data.some_points(2000)) {
    const Vec2 px = fitted.px_from_plane(project(plane, point));
    for (int corner = 0; corner < kCorners; ++corner) {
      hidden[corner] += inset_rect(fitted.plot_px, corner, scale).grown(8 * scale).contains(px) ? 1 : 0;
    }
  }
  const auto best = std::min_element(hidden.begin(), hidden.end() - (avoids_top ? 1 : 0));
  return inset_rect(fitted.plot_px, static_cast<int>(best - hidden.begin()), scale);
}

void draw_objective_plot(const Pen& pen, const Rect& bounds, const Timeline& timeline, size_t position) {
  if (!timeline.steps()[position]->objective || bounds.height() < pen.px(70)) return;
  pen.panel(bounds, 0.92F);
  draw_chart(pen, objective_so_far_chart({timeline, position, pen.theme}),
             {bounds.left + pen.px(10), bounds.top + pen.px(8), bounds.right - pen.px(10),
              bounds.bottom - pen.px(5)});
}

}  // namespace kstep
