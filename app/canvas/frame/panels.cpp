// The panels of a printed figure: their places, their shared axes, their letters and their captions.
#include "app/canvas/frame/panels.h"

#include <fmt/format.h>

#include "app/scene/caption.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// In the design's pixels.
constexpr float kPanelGap = 10;
constexpr float kPanelLine = 16;
constexpr float kSpareMargin = 12;  // at the right of a window's plot, which a page has no need of

}  // namespace

Layout panel_layout(Layout figure, const CanvasStyle& style) {
  const GridCell& cell = style.cell.value();
  const bool has_caption = !style.figure.title || cell.has_letter;
  const float gap = std::round(kPanelGap * figure.scale);
  const float header = gap + (has_caption ? std::round(kPanelLine * figure.scale) : 0);
  if (figure.side.width() <= 0) figure.plot.right += std::round(kSpareMargin * figure.scale);
  const float pane_titles = figure.plot.top;  // the room that compared runs need
  const float pitch_x = std::floor((figure.plot.width() + gap) / static_cast<float>(cell.columns));
  const float pitch_y = std::floor(figure.plot.bottom / static_cast<float>(cell.rows()));
  const size_t row = cell.index / cell.columns;
  const float left = figure.plot.left + static_cast<float>(cell.index % cell.columns) * pitch_x;
  const float top = static_cast<float>(row) * pitch_y;
  const float right = left + std::max(8.0F, pitch_x - gap);
  const float plot_top = top + header + pane_titles;
  figure.caption = {left, top, right, top + header};
  figure.plot = {left, plot_top, right, std::max(plot_top + 8, top + pitch_y)};
  return figure;
}

Pane with_shared_axes(Pane pane, const GridCell& cell) {
  const bool is_lowest = cell.index + cell.columns >= cell.count;
  pane.cell = MatrixCell{.row = is_lowest ? 1U : 0U, .column = cell.index % cell.columns, .side = 2};
  return pane;
}

float draw_panel_letter(const Pen& pen, Vec2 at, const GridCell& cell) {
  if (!cell.has_letter) return static_cast<float>(at.x);
  constexpr size_t kLetters = 26;  // after (z) come (aa) and (bb)
  const std::string letter(1 + cell.index / kLetters, static_cast<char>('a' + cell.index % kLetters));
  return static_cast<float>(at.x) + pen.text(Font::tag, at, {}, pen.theme.text, fmt::format("({})", letter)) +
         pen.px(4);
}

// It is the headline without its outcome. Where "EM iteration 12 · E-step" does not fit, the word "iteration"
// goes first, and then what follows the dot.
void draw_panel_caption(const Pen& pen, const Rect& area, const CanvasStyle& style,
                        const Workspace& workspace) {
  const double y = area.bottom - pen.px(kPanelLine / 2 + 3);
  const float left = draw_panel_letter(pen, {area.left, y}, style.cell.value());
  const RenderedStep& rendered = workspace.rasterizer(0).rendered();
  if (style.figure.title || !rendered.step) return;
  std::string text = caption_of(*rendered.step, workspace.view(), rendered.dataset->data).headline;
  const auto cut_at = [&](std::string_view separator) {
    text.resize(std::min(text.size(), text.find(separator)));
  };
  const auto fits = [&] { return pen.measure(Font::small, text).x <= area.right - left; };
  cut_at(": ");
  constexpr std::string_view kWord = "iteration ";
  if (const size_t at = lower_case(text).find(kWord); at != std::string::npos && !fits())
    text.erase(at, kWord.size());
  if (!fits() || rendered.step->phase == Phase::start) cut_at(" · ");
  // The letter's font is larger, so this is lowered to share its baseline.
  pen.text(Font::small, {left, y + 0.4 * pen.scale}, {}, pen.theme.text,
           pen.shortened(Font::small, text, area.right - left));
}

}  // namespace kstep
