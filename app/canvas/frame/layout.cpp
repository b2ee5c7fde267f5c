// Where the parts of a frame lie.
#include "app/canvas/frame/layout.h"

#include <algorithm>

#include "engine/base/text.h"

namespace kstep {

int height_of_controls(float scale) { return static_cast<int>(std::lround(54 * scale)); }

namespace {

std::vector<Rect> matrix_rects(const Layout& layout, const std::vector<Pane>& panes) {
  const Rect& plot = layout.plot;
  const float gap = std::round(8 * layout.scale);
  std::vector<Rect> rects;
  for (const Pane& pane : panes) {
    const MatrixCell cell = pane.cell.value();
    const auto pitch = [&](float length) {
      return std::max(8 + gap, std::floor((length + gap) / static_cast<float>(cell.side)));
    };
    const float left = plot.left + static_cast<float>(cell.column) * pitch(plot.width());
    const float top = plot.top + static_cast<float>(cell.row) * pitch(plot.height());
    rects.push_back({left, top, left + pitch(plot.width()) - gap, top + pitch(plot.height()) - gap});
  }
  return rects;
}

}  // namespace

std::vector<Rect> pane_rects(const Layout& layout, const View& view) {
  const Rect& plot = layout.plot;
  const size_t panes = view.panes.size();
  if (panes == 1) return {plot};
  if (view.shows_matrix()) return matrix_rects(layout, view.panes);
  const float gap = std::round(14 * layout.scale);
  const float width = std::max(8.0F, std::floor((plot.width() + gap) / static_cast<float>(panes) - gap));
  std::vector<Rect> rects;
  for (float left = plot.left; rects.size() < panes; left += width + gap)
    rects.push_back({left, plot.top, left + width, plot.bottom});
  return rects;
}

float caption_indent(const View& view) { return view.shows(Layer::large_chart) ? 24 : 72; }

float scale_of(const Surface& surface, const CanvasStyle& style) {
  if (style.fixed_scale > 0) return style.fixed_scale;
  if (style.design_height_px == 0) return surface.pixel_ratio;
  const float height =
      std::min(static_cast<float>(surface.height_px), 0.75F * static_cast<float>(surface.width_px));
  // In eighths, so that resizing seldom builds the fonts again.
  return std::clamp(std::round(8 * height / style.design_height_px) / 8, 0.5F, 8.0F);
}

Layout lay_out(const Surface& surface, float scale, const Margins& margins, const Workspace& workspace) {
  const Rect whole{0, 0, static_cast<float>(surface.width_px), static_cast<float>(surface.height_px)};
  const auto px = [&](float length) { return std::round(length * scale); };
  const View& view = workspace.view();
  const float floor =
      whole.bottom - px(6) - static_cast<float>(view.shows(Layer::controls) ? height_of_controls(scale) : 0);
  const Rect transport{px(16), floor, whole.right - px(20), whole.bottom - px(4)};
  if (!view.shows(Layer::labels))
    return {scale,
            whole,
            {},
            {0, margins.header_px, whole.right, std::max(margins.header_px + 8, floor + px(6))},
            transport};

  const float side = margins.side_px;
  Rect plot{px(72), margins.header_px + (workspace.player().compared() != nullptr ? px(22) : 0),
            whole.right - side - px(20), floor - px(46)};
  plot.bottom = std::max(plot.bottom, plot.top + 8);

  // Long numbers on the vertical axis push the plot to the right.
  for (const Pane& pane : view.panes) {
    if (!pane.plane || pane.run != RunRole::open || (pane.cell && pane.cell->column > 0)) continue;
    const float height = std::max(8.0F, plot.height() / static_cast<float>(pane.cell ? pane.cell->side : 1));
    const Camera trial =
        camera_for(pane, {plot.left, plot.top, std::max(plot.right, plot.left + 8), plot.top + height}, 1);
    size_t longest = 0;
    for (const Tick& tick :
         vertical_ticks(trial, labelled_plane(*pane.plane, view, workspace.job()->data()), scale))
      longest = std::max(longest, characters(tick.label));
    plot.left = std::max(plot.left, px(42 + 15 * std::ceil(static_cast<float>(longest) / 2)));
  }
  plot.right = std::max(plot.right, plot.left + 8);
  return {scale,
          whole,
          {px(caption_indent(view)), 0,
           whole.right - (view.slide || view.shows(Layer::formula) ? side : 0) - px(20), margins.header_px},
          plot,
          transport,
          side > 0 ? Rect{whole.right - side, px(12), whole.right - px(16), floor - px(4)} : Rect()};
}

}  // namespace kstep
