// Turns a Chart into boxes, lines, dots and texts, in pixels, so that a drawer has nothing to decide.
#pragma once

#include <functional>
#include <string_view>

#include "app/scene/camera.h"
#include "app/scene/chart/axis.h"

namespace kstep {

enum class ChartFont { title, readout, label };

struct ChartStyle {
  const Theme* theme = nullptr;  // the chart is taken to lie on its `panel` colour
  float scale = 1;               // pixels to one of the design's
  std::function<Vec2(ChartFont, std::string_view)> measure;  // the width and height of one line of text
};

// Draw its four lists in the order in which they are declared.
struct ChartLayout {
  struct Box {
    Rect rect;
    Colour colour;
  };
  struct Line {
    std::vector<Vec2> points;
    Colour colour;
    float width_px = 1;
  };
  struct Dot {
    Vec2 centre;
    float radius_px = 0;
    Colour colour;
  };
  struct Text {
    std::string text;
    Rect box;  // which the text fills
    ChartFont font = ChartFont::label;
    Colour colour;
    bool vertical = false;  // it reads from the bottom up
  };

  std::vector<Box> boxes;
  std::vector<Line> lines;
  std::vector<Dot> dots;
  std::vector<Text> texts;

  Rect plot;  // between the ends of the two axes; it has no width if there is nothing to plot, or no room
  FittedAxis x;
  FittedAxis y;

  Vec2 px_of(double x_value, double y_value) const {
    return {plot.left + plot.width() * x.fraction_of(x_value),
            plot.bottom - plot.height() * y.fraction_of(y_value)};
  }
  // The value of x that a click means, which is never beyond the data. Empty if there is no plot.
  std::optional<double> x_at(double px) const {
    if (plot.width() <= 0) return std::nullopt;
    return x.value_at((px - plot.left) / plot.width());
  }
};

// The text or, if it is wider than `room_px`, as much of it as fits before an ellipsis. That may be nothing.
std::string shortened_to(float room_px, std::string text, ChartFont font, const ChartStyle& style);

// Every text lies whole within `area`, and none overlaps another. Where room is short, the axes' labels move
// in with the title and the ticks, and then texts are left out.
ChartLayout lay_out_chart(const Chart& chart, const Rect& area, const ChartStyle& style);

}  // namespace kstep
