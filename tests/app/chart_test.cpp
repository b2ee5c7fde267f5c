// The layout of charts, with a font in which every character is 6 px wide and 12 px high.
#include <algorithm>
#include <cmath>

#include "app/scene/chart/chart_layout.h"
#include "engine/base/text.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

using Strings = std::vector<std::string>;

ChartLayout lay_out(const Chart& chart, float width = 400, float height = 240) {
  const auto measure = [](ChartFont, std::string_view text) {
    return Vec2{6.0 * static_cast<double>(characters(text)), 12};
  };
  return lay_out_chart(chart, {0, 0, width, height}, {&theme_of(ThemeKind::dark), 1, measure});
}

// The values lie at x = 0, 1, 2, …
Chart chart_of(const std::vector<double>& values, bool logarithmic = false) {
  Series series;
  for (const double value : values)
    series.points.push_back({static_cast<double>(series.points.size()), value});
  return {.title = "Title",
          .x = {.label = "step", .whole_numbers = true},
          .y = {.label = "value", .logarithmic = logarithmic},
          .series = {series}};
}

Strings labels_of(const FittedAxis& axis) {
  Strings labels;
  for (const AxisTick& tick : axis.ticks) labels.push_back(tick.label);
  return labels;
}

Strings ticks_over(const ChartAxis& axis, const std::vector<double>& values, double tick_gap) {
  return labels_of(fit_axis(axis, values, tick_gap, AxisEnds::rounded));
}

bool shows(const ChartLayout& layout, const std::string& text) {
  return std::ranges::count(layout.texts, text, &ChartLayout::Text::text) > 0;
}

TEST_CASE("ticks are multiples of 1, 2 or 5 times a power of ten, in one notation") {
  CHECK(ticks_over({}, {0, 10}, 0.2) == Strings{"0", "2", "4", "6", "8", "10"});
  CHECK(ticks_over({}, {-0.98, 0.49}, 0.3) == Strings{"−1.0", "−0.5", "0.0", "0.5"});
  CHECK(ticks_over({}, {1e8, 2e8}, 0.4) == Strings{"1.0e8", "1.5e8", "2.0e8"});
  CHECK(ticks_over({.whole_numbers = true}, {3, 5}, 0.05) == Strings{"3", "4", "5"});
}

TEST_CASE("a huge offset with a tiny range keeps the digits that tell the ticks apart") {
  CHECK(ticks_over({}, {1e9, 1e9 + 0.5}, 0.3) ==
        Strings{"1,000,000,000.0", "1,000,000,000.2", "1,000,000,000.4"});
  const ChartLayout layout = lay_out(chart_of({1e9, 1e9 + 0.25, 1e9 + 0.5}));
  CHECK(layout.lines.at(0).points.at(1).y == Approx(layout.plot.middle().y).margin(0.01));
}

TEST_CASE("a constant series, or one that differs by noise, is a level line in the middle") {
  const ChartLayout layout = lay_out(chart_of({50, 50 + GENERATE(0.0, 1e-13), 50}));
  CHECK(layout.y.low == Approx(45).margin(1));
  for (const Vec2 point : layout.lines.at(0).points) CHECK(point.y == Approx(layout.plot.middle().y));
}

TEST_CASE("a single point is a dot, and every click means its x") {
  const ChartLayout layout = lay_out(chart_of({7}));
  CHECK(layout.lines.empty());
  CHECK(layout.dots.size() == 1);
  CHECK(layout.x_at(0) == 0);
  CHECK(layout.x_at(400) == 0);
}

TEST_CASE("values that are not finite break the line and leave the range alone") {
  const ChartLayout layout = lay_out(chart_of({0, 10, NAN, 5, 5, INFINITY, -INFINITY, 2}));
  CHECK(layout.lines.size() == 2);
  CHECK(layout.dots.size() == 5);
  CHECK(layout.y.low == 0);
  CHECK(layout.y.high == 10);
}

TEST_CASE("a chart with nothing to draw shows its remark, and takes no clicks") {
  const ChartLayout layout = lay_out(chart_of({NAN}));
  CHECK(shows(layout, "Title"));
  CHECK(shows(layout, "Nothing to plot yet"));
  CHECK_FALSE(layout.x_at(200).has_value());
}

TEST_CASE("a logarithmic axis spaces decades evenly, and has zero below them") {
  const ChartLayout layout = lay_out(chart_of({100, 10, 1, 0}, true));
  CHECK(labels_of(layout.y) == Strings{"0", "1", "10", "100"});
  const std::vector<Vec2>& points = layout.lines.at(0).points;
  CHECK(points[0].y == Approx(layout.plot.top));
  CHECK(points[1].y == Approx((points[0].y + points[2].y) / 2));
  CHECK(points[2].y < layout.plot.bottom - 12);
  CHECK(points[3].y == Approx(layout.plot.bottom));

  CHECK(ticks_over({.logarithmic = true}, {0, 0}, 0.2) == Strings{"0"});
  CHECK(ticks_over({.logarithmic = true}, {3, 40}, 0.1) == Strings{"2", "5", "10", "20", "50"});
  CHECK(ticks_over({.logarithmic = true}, {1e-8, 1}, 0.5) == Strings{"1e−8", "1e−4", "1"});
}

TEST_CASE("a logarithmic axis says so in its label or, where that has no room, in the title") {
  CHECK(shows(lay_out(chart_of({100, 1}, true)), "value (log scale)"));
  CHECK(shows(lay_out(chart_of({100, 1}, true), 200, 70), "Title (log scale)"));
  Chart wordy = chart_of({100, 1}, true);
  wordy.title = wordy.y.label = "A name that is too long for a narrow chart";
  CHECK(shows(lay_out(wordy, 120, 70), "Log scale"));
  wordy.short_title = "Name";
  CHECK(shows(lay_out(wordy, 120, 70), "Name (log scale)"));
}

TEST_CASE("a click gives the nearest whole x, and never one beyond the data") {
  const ChartLayout layout = lay_out(chart_of({5, 4, 3, 2, 1}));
  CHECK(layout.x_at(layout.plot.left + 0.3 * layout.plot.width()) == 1);
  CHECK(layout.x_at(layout.plot.left + 0.4 * layout.plot.width()) == 2);
  CHECK(layout.x_at(-50) == 0);
  CHECK(layout.x_at(900) == 4);
}

TEST_CASE("the axis reaches a threshold that the data has not") {
  Chart chart = chart_of({1, 0.1}, true);
  chart.thresholds = {{1e-6, "stops here"}};
  const ChartLayout layout = lay_out(chart);
  CHECK(layout.y.low == Approx(1e-6));
  CHECK(shows(layout, "stops here"));
}

TEST_CASE("at the size of the canvas's inset, both axes have ticks and x has its label") {
  const ChartLayout layout = lay_out(chart_of({900, 500, 300, 200, 150, 120, 110, 105, 100}), 210, 96);
  for (const char* text : {"Title", "step", "0", "2", "500", "1,000"}) {
    INFO(text);
    CHECK(shows(layout, text));
  }
}

TEST_CASE("at any size, no text is cut or overlaps another, and all that is drawn is inside") {
  const std::vector<double> values =
      GENERATE(std::vector<double>{3, 2, 1}, std::vector<double>{1e12, 1e12 + 3}, std::vector<double>{0, 0},
               std::vector<double>{-1e299, 1e299, 1e308}, std::vector<double>{1e-320, 1e-200, 0},
               std::vector<double>{});
  Chart chart = chart_of(values, GENERATE(false, true));
  chart.title = "A title that is rather long";
  chart.readout = "1,234.56";
  chart.thresholds = {{values.empty() ? 0 : values[0], "stops here"}};
  for (const float width : {0.0F, 9.0F, 40.0F, 100.0F, 210.0F, 600.0F}) {
    for (const float height : {0.0F, 9.0F, 30.0F, 60.0F, 96.0F, 400.0F}) {
      INFO(width << " × " << height);
      const ChartLayout layout = lay_out(chart, width, height);
      const auto is_inside = [&](Vec2 p) { return p.x >= 0 && p.x <= width && p.y >= 0 && p.y <= height; };
      for (const ChartLayout::Dot& dot : layout.dots) CHECK(is_inside(dot.centre));
      for (size_t i = 0; i < layout.texts.size(); ++i) {
        const Rect& box = layout.texts[i].box;
        INFO(layout.texts[i].text);
        CHECK(is_inside({box.left, box.top}));
        CHECK(is_inside({box.right, box.bottom}));
        for (size_t j = 0; j < i; ++j) CHECK_FALSE(box.meets(layout.texts[j].box));
      }
    }
  }
}

}  // namespace
}  // namespace kstep::test
