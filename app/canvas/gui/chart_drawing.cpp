// Draws a Chart or a HeatMap on the canvas.
#include "app/canvas/gui/chart_drawing.h"

#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr float kLargeGrowth = 1.3F;

Font font_of(ChartFont font, ChartSize size) {
  const bool is_large = size == ChartSize::large;
  switch (font) {
    case ChartFont::title: return is_large ? Font::prose : Font::small;
    case ChartFont::readout: return is_large ? Font::prose : Font::number;
    case ChartFont::label: break;
  }
  return is_large ? Font::body : Font::script;
}

ChartStyle style_of(const Pen& pen, ChartSize size) {
  return {
      &pen.theme, pen.scale * (size == ChartSize::large ? kLargeGrowth : 1),
      [&pen, size](ChartFont font, std::string_view text) { return pen.measure(font_of(font, size), text); }};
}

void draw_shapes(const Pen& pen, const ChartLayout& layout, ChartSize size) {
  for (const ChartLayout::Box& box : layout.boxes) pen.box(box.rect, box.colour);
  for (const ChartLayout::Line& line : layout.lines)
    pen.polyline(line.points, line.colour, line.width_px / pen.scale);
  for (const ChartLayout::Dot& dot : layout.dots) pen.dot(dot.centre, dot.radius_px / pen.scale, dot.colour);
  for (const ChartLayout::Text& text : layout.texts) {
    if (text.vertical) {
      pen.vertical_text(font_of(text.font, size), text.box.middle(), text.colour, text.text);
    } else {
      pen.text(font_of(text.font, size), text.box.middle(), {0.5F, 0.5F}, text.colour, text.text);
    }
  }
}

// The canvas does not scroll, so it says what it leaves out. Empty if that is nothing.
std::string omissions(const HeatMapLayout& layout) {
  std::vector<std::string> parts;
  if (const size_t lines = layout.lines.most_first(); lines > 0) parts.push_back(counted(lines, "more line"));
  if (const size_t columns = layout.columns.most_first(); columns > 0)
    parts.push_back(counted(columns, "more column"));
  return parts.empty() ? "" : "No room for " + listed(parts);
}

}  // namespace

void draw_chart(const Pen& pen, const Chart& chart, const Rect& area, ChartSize size) {
  draw_shapes(pen, lay_out_chart(chart, area, style_of(pen, size)), size);
}

void draw_heat_map(const Pen& pen, HeatMap map, const Rect& area, ChartSize size) {
  const auto lay_out = [&] { return lay_out_heat_map(map, area, 0, 0, style_of(pen, size)); };
  if (!omissions(lay_out()).empty()) size = ChartSize::usual;
  if (const std::string omitted = omissions(lay_out()); !omitted.empty()) map.caption = omitted;
  draw_shapes(pen, lay_out().shapes, size);
}

}  // namespace kstep
