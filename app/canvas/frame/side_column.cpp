// Decides whether there is a column beside the plot, and shares it out.
#include "app/canvas/frame/side_column.h"

#include <algorithm>

#include "app/canvas/overlay/overlay.h"

namespace kstep {
namespace {

// In the design's pixels.
constexpr float kUsualWidth = 330;
constexpr float kLegendWidth = 200;
constexpr float kColourBarWidth = 78;
constexpr float kLeastWidthForCharts = 760;  // of the whole frame

// Points that have other colours than their clusters' have a legend of those instead.
bool lists_clusters(const CanvasStyle& style, const View& view) {
  return style.figure.legend && !has_legend(view);
}

bool has_only_ramp(const View& view) {
  if (view.colouring == Colouring::column) return !view.column_colours || view.column_colours->is_ramp();
  return view.picks > 0 || is_ramp(view.colouring);
}

bool shows_charts(const Pen& pen, const Rect& whole, const CanvasStyle& style, const View& view) {
  if (!view.shows(Layer::plot) || view.shows(Layer::large_chart) || style.figure.any()) return false;
  return view.slide || view.pins_chart ||
         (!style.has_panels && whole.width() >= pen.px(kLeastWidthForCharts));
}

}  // namespace

float side_column_width(const Pen& pen, const Rect& whole, const CanvasStyle& style,
                        const Workspace& workspace) {
  const View& view = workspace.view();
  if (workspace.job() == nullptr || !view.shows(Layer::labels)) return 0;
  const auto at_most = [&](float width) {
    return std::min(pen.px(width), std::round(0.38F * whole.width()));
  };
  const bool explains = !style.has_panels && !style.figure.any() && (view.probe || view.rings_members);
  if (view.slide || view.shows(Layer::formula) || explains || shows_charts(pen, whole, style, view))
    return at_most(kUsualWidth);
  if (lists_clusters(style, view)) {
    const float height = whole.height() - pen.px(kTallestTitle + 52);  // that of the plot, or less
    return pen.px(16) + cluster_legend_width(pen, {0, 0, whole.width() / 2, height}, workspace);
  }
  if (has_only_ramp(view) && (style.has_panels || style.figure.any() || !view.truth))
    return at_most(kColourBarWidth);
  return has_legend(view) || (view.truth && !style.has_panels && !style.figure.any()) ? at_most(kLegendWidth)
                                                                                      : 0;
}

bool draw_side_column(const Pen& pen, const Layout& layout, const CanvasStyle& style,
                      const Workspace& workspace, std::span<const ChartedRun> charted, bool with_controls) {
  if (layout.side.width() <= 0) return false;
  const View& view = workspace.view();
  Rect room{layout.side.left, layout.plot.top, layout.side.right, layout.plot.bottom};
  if (view.slide || view.shows(Layer::formula))
    room = draw_page_and_formulas(pen, layout.side, workspace.rasterizer().rendered(), view, with_controls);

  const bool explains = !style.has_panels && !style.figure.any();
  bool has_tools = false;
  if (explains && with_controls && !view.slide) has_tools = dock_cluster_tools(pen, room, workspace);
  if (explains) dock_member_rows(pen, room, workspace);
  if (explains) dock_probe(pen, room, workspace);
  if (lists_clusters(style, view)) {
    draw_cluster_legend(pen, room, workspace);
  } else if (room.height() >= pen.px(64) && (explains || has_legend(view))) {
    room.top = draw_legend(pen, room, workspace);
  }
  if (shows_charts(pen, layout.whole, style, view)) draw_docked_charts(pen, room, workspace, charted);
  return has_tools;
}

}  // namespace kstep
