// What a chart shows, as a value that knows nothing of pixels or toolkits.
//
// A builder (run_charts.h, score_charts.h) makes a Chart, `lay_out_chart` turns it into shapes and texts, and
// the canvas's `draw_chart` or the workbench's ChartWidget draws those.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/scene/theme.h"

namespace kstep {

struct AxisTick {
  double value = 0;
  std::string label;
};

struct ChartAxis {
  std::string label;  // the layout adds "(log scale)" to it where that applies
  // A logarithmic axis puts zero, and anything less, at a tick of its own below the other values.
  bool logarithmic = false;
  bool whole_numbers = false;
  std::vector<double> covers;  // values that the axis must reach, besides those of the data
  // Values that differ by less than this fraction of their size are drawn as constant, so that rounding
  // errors do not fill the chart.
  double relative_noise = 1e-12;
  std::vector<AxisTick> ticks;  // for x: if there are any, they take the place of the usual ones
};

struct ChartPoint {
  double x = 0;
  double y = 0;  // a point that is not finite leaves a gap in its line
  bool hollow = false;
};

enum class SeriesStyle {
  line,  // with dots too, if they are far enough apart to be told from each other
  line_and_dots,
  curve,  // a function that has been sampled, so that its points mean nothing
  dots,
  bars,
};

struct Series {
  std::vector<ChartPoint> points;  // by ascending x
  Colour colour;
  SeriesStyle style = SeriesStyle::line;
  bool faint = false;    // drawn thin and pale, as a background to the other series
  double bar_width = 1;  // in the units of x
  std::string name;      // if it has one, the chart has a legend
};

// A dashed horizontal line.
struct Threshold {
  double y = 0;
  std::string label;
};

// A larger dot, drawn over all series.
struct MarkedPoint {
  ChartPoint point;
  Colour colour;
};

struct Chart {
  std::string title;
  std::string short_title;  // for a chart that is too narrow for the title
  std::string readout;      // at the right of the title: usually the value at the cursor
  ChartAxis x;
  ChartAxis y;
  std::vector<Series> series;  // from back to front
  // If there are any, each gets a row with a horizontal bar for each series, whose points are in the same
  // order and are percentages. The chart then has no axes.
  std::vector<std::string> categories;
  std::vector<Threshold> thresholds;
  std::vector<MarkedPoint> marked;
  std::optional<double> cursor_x;       // a vertical line
  std::optional<double> highlighted_x;  // a vertical band
  std::vector<double> event_xs;         // dashed vertical lines
  // Takes the place of the axes when no series has a point that can be drawn.
  std::string remark = "Nothing to plot yet";
};

}  // namespace kstep
