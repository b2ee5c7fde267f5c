// Draws a Chart on the canvas.
#include "app/canvas/gui/chart_drawing.h"

#include "app/scene/chart/chart_layout.h"

namespace kstep {
namespace {

Font font_of(ChartFont font) {
  switch (font) {
    case ChartFont::title: return Font::small;
    case ChartFont::readout: return Font::number;
    case ChartFont::label: break;
  }
  return Font::script;
}

}  // namespace

void draw_chart(const Pen& pen, const Chart& chart, const Rect& area) {
  const auto measure = [&](ChartFont font, std::string_view text) {
    return pen.measure(font_of(font), text);
  };
  const ChartLayout layout = lay_out_chart(chart, area, {&pen.theme, pen.scale, measure});
  for (const ChartLayout::Box& box : layout.boxes) pen.box(box.rect, box.colour);
  for (const ChartLayout::Line& line : layout.lines)
    pen.polyline(line.points, line.colour, line.width_px / pen.scale);
  for (const ChartLayout::Dot& dot : layout.dots) pen.dot(dot.centre, dot.radius_px / pen.scale, dot.colour);
  for (const ChartLayout::Text& text : layout.texts) {
    if (text.upright) {
      pen.upright_text(font_of(text.font), text.box.middle(), text.colour, text.text);
    } else {
      pen.text(font_of(text.font), text.box.middle(), {0.5F, 0.5F}, text.colour, text.text);
    }
  }
}

}  // namespace kstep
