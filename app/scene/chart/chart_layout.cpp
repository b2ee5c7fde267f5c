// Turns a Chart into boxes, lines, dots and texts, in pixels.
//
//   Title                    readout
//   y  20 ─────────────────────────
//   l  10 ───────── plot ──────────
//   a   0 ─────────────────────────
//   b     0     5     10    15
//               x label               (or at the right end of the row above, in a low chart)
#include "app/scene/chart/chart_layout.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"

namespace kstep {
namespace {

// Lengths are in the design's pixels.
constexpr float kMargin = 6;  // around the plot, so that a dot on its edge is whole
constexpr float kLeastPlotHeight = 24;
constexpr float kRoomyPlotHeight = 64;  // a lower plot does not give up a row to the label of x

bool is_drawable(const ChartPoint& point) { return is_plottable(point.x) && is_plottable(point.y); }

// The wordings of an axis's name, the fullest first. All say whether the axis is logarithmic.
std::vector<std::string> wordings(const std::string& name, const ChartAxis& axis) {
  if (name.empty()) return {};
  if (!axis.logarithmic) return {name};
  return {name + " (log scale)", name + " (log)"};
}

class ChartArranger {
 public:
  ChartArranger(const Chart& chart, const Rect& area, const ChartStyle& style)
      : chart_(chart), area_(area), style_(style), theme_(*style.theme) {}

  ChartLayout arrange() {
    collect_values();
    const float title_height = size_of(ChartFont::title, "0").y;
    const bool has_title_row = area_.height() >= title_height + px(kLeastPlotHeight);
    Rect body{area_.left, area_.top + (has_title_row ? title_height : 0), area_.right, area_.bottom};
    if (has_points_) body.top = add_legend(body);
    if (has_points_) chart_.categories.empty() ? place_plot(body) : add_categories(body);
    if (has_title_row) add_title_row();
    if (!has_points_) add_remark(body);
    if (layout_.plot.width() <= 0) return std::move(layout_);

    add_y_ticks();
    add_x_ticks();
    add_vertical_lines();
    for (const Threshold& threshold : chart_.thresholds) add_threshold(threshold);
    for (const Series& series : chart_.series) add_series(series);
    for (const MarkedPoint& marked : chart_.marked) {
      if (is_drawable(marked.point)) add_dot(marked.point, 4, marked.colour);
    }
    return std::move(layout_);
  }

 private:
  struct Size {
    float x, y;
  };

  float px(float length) const { return std::round(length * style_.scale); }
  Size size_of(ChartFont font, std::string_view text) const {
    const Vec2 size = style_.measure(font, text);
    return {static_cast<float>(std::ceil(size.x)), static_cast<float>(std::ceil(size.y))};
  }
  float width_of(std::string_view label) const { return size_of(ChartFont::label, label).x; }
  float widest_tick(const FittedAxis& axis) const {
    float widest = 0;
    for (const AxisTick& tick : axis.ticks) widest = std::max(widest, width_of(tick.label));
    return widest;
  }

  // The box of a text that has its point `anchor` at `at`, where (0, 0) is the top left and (1, 1) the bottom
  // right.
  static Rect box_at(Vec2 at, Vec2 anchor, Size size) {
    const auto left = static_cast<float>(std::round(at.x - anchor.x * size.x));
    const auto top = static_cast<float>(std::round(at.y - anchor.y * size.y));
    return {left, top, left + size.x, top + size.y};
  }

  // Every text goes through here. It is refused if it would leave the area or touch an earlier one.
  bool add_text(ChartLayout::Text text) {
    const Rect& box = text.box;
    if (text.text.empty() || box.left < area_.left || box.right > area_.right || box.top < area_.top ||
        box.bottom > area_.bottom)
      return false;
    const Rect spaced{box.left - px(3), box.top, box.right + px(3), box.bottom};
    if (std::ranges::any_of(layout_.texts, [&](const auto& other) { return spaced.meets(other.box); }))
      return false;
    layout_.texts.push_back(std::move(text));
    return true;
  }

  bool add_text(const std::string& text, ChartFont font, Colour colour, Vec2 at, Vec2 anchor) {
    return add_text(
        {.text = text, .box = box_at(at, anchor, size_of(font, text)), .font = font, .colour = colour});
  }

  bool add_label(const std::string& text, Vec2 at, Vec2 anchor) {
    return add_text(text, ChartFont::label, theme_.secondary_text, at, anchor);
  }

  void collect_values() {
    const auto cover = [&](double x, double y) {
      xs_.push_back(x);
      ys_.push_back(y);
    };
    for (const Series& series : chart_.series) {
      for (const ChartPoint& point : series.points) {
        if (!is_drawable(point)) continue;
        has_points_ = true;
        cover(point.x, point.y);
        if (series.style != SeriesStyle::bars) continue;
        cover(point.x - series.bar_width / 2, 0);
        cover(point.x + series.bar_width / 2, 0);
      }
    }
    for (const MarkedPoint& marked : chart_.marked) {
      if (is_drawable(marked.point)) cover(marked.point.x, marked.point.y);
    }
    for (const Threshold& threshold : chart_.thresholds) ys_.push_back(threshold.y);
    for (const std::optional<double>& x : {chart_.cursor_x, chart_.highlighted_x}) {
      if (x) xs_.push_back(*x);
    }
  }

  // Shares out `body`: first its height, which decides the ticks of y, whose width decides those of x.
  void place_plot(const Rect& body) {
    Rect plot{body.left, body.top + label_height_ / 2 + px(4), body.right - px(kMargin + 2), body.bottom};
    const float tick_row = px(kMargin + 2) + label_height_;
    has_x_ticks_ = plot.height() - tick_row >= px(kLeastPlotHeight);
    plot.bottom -= has_x_ticks_ ? tick_row : label_height_ / 2;
    has_x_label_row_ = !chart_.x.label.empty() && plot.height() - label_height_ >= px(kRoomyPlotHeight);
    if (has_x_label_row_) plot.bottom -= label_height_;
    plot.top = std::ceil(plot.top);
    plot.bottom = std::floor(plot.bottom);
    if (plot.height() < px(8)) return;

    const float y_gap = std::clamp(plot.height() / 5.5F, 1.4F * label_height_, 3 * label_height_);
    layout_.y = fit_axis(chart_.y, ys_, y_gap / plot.height(), AxisEnds::rounded);
    const float tick_width = widest_tick(layout_.y) + px(4);
    has_y_ticks_ = tick_width <= 0.45F * body.width();
    // Charts that are stacked line up, as long as their ticks are short.
    const float usual_width = body.width() > px(260) ? width_of("000,000") + px(4) : 0;
    if (has_y_ticks_) plot.left += std::max(tick_width, usual_width);
    if (plot.width() > px(120) && add_y_label(body, plot)) plot.left += label_height_ + px(4);
    plot.left += px(kMargin);
    if (plot.width() < px(8)) return;

    // Ticks that turn out to have long labels are chosen again, farther apart.
    float x_gap = std::max(px(22), plot.width() / 12);
    for (int attempt = 0; attempt < 2; ++attempt) {
      layout_.x = fit_axis(chart_.x, xs_, x_gap / plot.width(), AxisEnds::exact);
      x_gap = std::max(x_gap, widest_tick(layout_.x) + px(14));
    }
    if (!chart_.x.ticks.empty()) layout_.x.ticks = chart_.x.ticks;
    layout_.plot = plot;
  }

  // The last series has its values written at the right.
  void add_categories(const Rect& body) {
    float name_width = 0;
    for (const std::string& name : chart_.categories) name_width = std::max(name_width, width_of(name));
    name_width = std::min(name_width, std::round(0.4F * body.width()));
    const float left = body.left + name_width + px(8);
    const float length = body.right - width_of("100%") - px(6) - left;
    const float height =
        std::min(px(26), std::floor((body.height() - px(4)) / static_cast<float>(chart_.categories.size())));
    const double most = std::ranges::max(ys_);
    for (size_t i = 0; i < chart_.categories.size() && length > 0 && most > 0; ++i) {
      const float middle = body.top + px(4) + (static_cast<float>(i) + 0.5F) * height;
      add_label(shortened_to(name_width, chart_.categories[i], ChartFont::label, style_),
                {left - px(8), middle}, {1, 0.5});
      for (const Series& series : chart_.series) {
        const float half = (height - px(3)) * static_cast<float>(series.bar_width) / 2;
        const float right = left + std::ceil(length * static_cast<float>(series.points[i].y / most));
        layout_.boxes.push_back(
            {{left, std::round(middle - half), right, std::round(middle + half)}, series.colour});
      }
      add_label(percent(chart_.series.back().points[i].y / 100), {body.right, middle}, {1, 0.5});
    }
  }

  // Level with the middle of the plot, or as near to it as `body` allows.
  bool add_y_label(const Rect& body, const Rect& plot) {
    for (const std::string& label : wordings(chart_.y.label, chart_.y)) {
      const float length = width_of(label);
      if (length > body.height() - px(4)) continue;
      const float top =
          std::max(body.top + px(4), std::round(static_cast<float>(plot.middle().y) - length / 2));
      has_y_label_ = add_text({.text = label,
                               .box = {body.left, top, body.left + label_height_, top + length},
                               .colour = theme_.secondary_text,
                               .vertical = true});
      if (has_y_label_) break;
    }
    return has_y_label_;
  }

  // Where the y axis has no label, the title stands in for it. A title that is too long gives way to the
  // short one or to the label of y, and the readout gives way to either.
  void add_title_row() {
    std::vector<std::string> titles;
    for (const std::string& name : {chart_.title, chart_.short_title, capitalised(chart_.y.label)}) {
      const bool names_scale = has_points_ && !has_y_label_;
      for (std::string& title : wordings(name, names_scale ? chart_.y : ChartAxis()))
        titles.push_back(std::move(title));
    }
    if (has_points_ && !has_y_label_ && chart_.y.logarithmic) titles.emplace_back("Log scale");
    const double middle = area_.top + size_of(ChartFont::title, "0").y / 2;
    const float readout_width =
        chart_.readout.empty() ? 0 : size_of(ChartFont::readout, chart_.readout).x + px(8);
    for (const float room : {area_.width() - readout_width, area_.width()}) {
      const auto title = std::ranges::find_if(
          titles, [&](const std::string& text) { return size_of(ChartFont::title, text).x <= room; });
      if (title == titles.end()) continue;
      add_text(*title, ChartFont::title, theme_.text, {area_.left, middle}, {0, 0.5});
      break;
    }
    const double readout_middle =
        std::max<double>(middle, area_.top + size_of(ChartFont::readout, "0").y / 2);
    add_text(chart_.readout, ChartFont::readout, theme_.accent, {area_.right, readout_middle}, {1, 0.5});
  }

  // A row at the top of `body`, or several in a narrow chart. Returns where it ends.
  float add_legend(const Rect& body) {
    Vec2 at{body.left, body.top + px(2)};
    float bottom = body.top;
    for (const Series& series : chart_.series) {
      if (series.name.empty()) continue;
      const float width = px(22) + width_of(series.name);
      if (at.x > body.left && at.x + width - px(10) > body.right) at = {body.left, bottom};
      if (!add_label(series.name, at + Vec2{px(12), 0}, {0, 0})) break;
      layout_.dots.push_back({at + Vec2{px(4), label_height_ / 2}, 3.5F * style_.scale, series.colour});
      bottom = static_cast<float>(at.y) + label_height_;
      at.x += width;
    }
    return bottom;
  }

  // Wrapped, and shown whole or not at all.
  void add_remark(const Rect& body) {
    std::vector<std::string> lines;
    for (const std::string& word : split(chart_.remark, ' ')) {
      if (width_of(word) > body.width()) return;
      if (!lines.empty() && width_of(lines.back() + " " + word) <= body.width() - px(24)) {
        lines.back() += " " + word;
      } else {
        lines.push_back(word);
      }
    }
    const float height = label_height_ * static_cast<float>(lines.size());
    if (height > body.height()) return;
    if (height + px(12) < body.height())
      layout_.boxes.push_back(
          {{body.left, body.top + px(6), body.right, body.bottom - px(6)}, theme_.text.faded(0.03F)});
    Vec2 at{body.middle().x, std::floor(body.middle().y - height / 2)};
    for (const std::string& line : lines) {
      add_label(line, at, {0.5, 0});
      at.y += label_height_;
    }
  }

  // Straight lines are boxes on whole pixels, so that they are sharp.
  void add_horizontal(double y, float left, float right, Colour colour) {
    const auto top = static_cast<float>(std::round(y - hairline_ / 2));
    layout_.boxes.push_back({{left, top, right, top + hairline_}, colour});
  }

  void add_vertical(double x, float top, float bottom, Colour colour) {
    const auto left = static_cast<float>(std::round(x - hairline_ / 2));
    layout_.boxes.push_back({{left, top, left + hairline_, bottom}, colour});
  }

  // The plot with its margin.
  Rect frame() const { return layout_.plot.grown(px(kMargin - 2)); }
  double x_px(double x) const { return layout_.px_of(x, layout_.y.low).x; }
  double y_px(double y) const { return layout_.px_of(layout_.x.low, y).y; }

  void add_y_ticks() {
    for (const AxisTick& tick : layout_.y.ticks) {
      add_horizontal(y_px(tick.value), frame().left, frame().right, theme_.text.faded(0.09F));
      if (has_y_ticks_) add_label(tick.label, {frame().left - px(4), y_px(tick.value)}, {1, 0.5});
    }
  }

  void add_x_ticks() {
    if (!has_x_ticks_) return;
    const Colour colour = theme_.panel.towards(theme_.secondary_text, 0.6F);
    const float axis_y = frame().bottom;
    const float labels_top = layout_.plot.bottom + px(kMargin + 2);
    add_horizontal(axis_y, frame().left, frame().right, colour);
    for (const std::string& label : wordings(chart_.x.label, chart_.x)) {
      if (has_x_label_row_
              ? add_label(label, {frame().middle().x, labels_top + label_height_}, {0.5, 0})
              : width_of(label) < frame().width() / 2 && add_label(label, {area_.right, labels_top}, {1, 0}))
        break;
    }
    for (const AxisTick& tick : layout_.x.ticks) {
      // The label of a tick at the very end moves inwards.
      const double x = x_px(tick.value);
      const double label_x = std::min<double>(x, area_.right - width_of(tick.label) / 2);
      if (add_label(tick.label, {label_x, labels_top}, {0.5, 0}))
        add_vertical(x, axis_y, axis_y + px(3), colour);
    }
  }

  void add_vertical_lines() {
    const auto is_in_range = [&](std::optional<double> x) {
      return x && *x >= layout_.x.low && *x <= layout_.x.high;
    };
    const Rect edge = frame();
    if (is_in_range(chart_.highlighted_x)) {
      const auto x = static_cast<float>(std::round(x_px(*chart_.highlighted_x)));
      layout_.boxes.push_back(
          {{x - px(kMargin + 1), edge.top, x + px(kMargin + 1), edge.bottom}, theme_.accent.faded(0.16F)});
    }
    for (const double x : chart_.event_xs) {
      for (float top = edge.top; is_in_range(x) && top < edge.bottom; top += 6 * hairline_)
        add_vertical(x_px(x), top, std::min(top + 3 * hairline_, edge.bottom), theme_.accent.faded(0.7F));
    }
    if (is_in_range(chart_.cursor_x))
      add_vertical(x_px(*chart_.cursor_x), edge.top, edge.bottom, theme_.accent.faded(0.6F));
  }

  // Its label is at the left, where a curve that falls towards the threshold is farthest from it.
  void add_threshold(const Threshold& threshold) {
    if (!is_plottable(threshold.y)) return;
    const Rect edge = frame();
    const double y = y_px(threshold.y);
    for (float left = edge.left; left < edge.right; left += 7 * hairline_)
      add_horizontal(y, left, std::min(left + 4 * hairline_, edge.right), theme_.warning);
    const bool fits_above = y - label_height_ >= edge.top;
    add_text(threshold.label, ChartFont::label, theme_.warning,
             {layout_.plot.left + px(3), y + (fits_above ? -hairline_ : hairline_)},
             {0, fits_above ? 1.0 : 0.0});
  }

  void add_dot(const ChartPoint& point, float radius, Colour colour) {
    const Vec2 centre = layout_.px_of(point.x, point.y);
    layout_.dots.push_back({centre, radius * style_.scale, colour});
    if (point.hollow) layout_.dots.push_back({centre, (radius - 1.2F) * style_.scale, theme_.panel});
  }

  // A bar that is not zero is never too low or too thin to be seen.
  void add_bar(const ChartPoint& point, const Series& series) {
    if (point.y == 0) return;
    const auto left = static_cast<float>(std::round(x_px(point.x - series.bar_width / 2)));
    const auto right = static_cast<float>(std::round(x_px(point.x + series.bar_width / 2)));
    const auto base = static_cast<float>(std::round(y_px(0)));
    const auto tip = static_cast<float>(std::round(y_px(point.y)));
    const float width = std::max(hairline_, right - left - (right - left > px(3) ? hairline_ : 0));
    const float top = point.y > 0 ? std::min(tip, base - px(2)) : base;
    const float bottom = point.y > 0 ? base : std::max(tip, base + px(2));
    layout_.boxes.push_back({{left, top, left + width, bottom}, series.colour});
  }

  bool has_room_for_dots(const Series& series) const {
    const auto crowded = [&](const ChartPoint& a, const ChartPoint& b) {
      return x_px(b.x) - x_px(a.x) < px(7);
    };
    return std::ranges::adjacent_find(series.points, crowded) == series.points.end();
  }

  void add_series(const Series& series) {
    const Colour colour = series.colour.faded(series.faint ? 0.6F : 1);
    const bool is_curve = series.style == SeriesStyle::curve;
    const bool has_dots =
        series.style == SeriesStyle::line ? !series.faint && has_room_for_dots(series) : !is_curve;
    // Each stretch of plottable points is a line of its own.
    for (auto begin = series.points.begin(); begin != series.points.end();) {
      const auto end = std::find_if_not(begin, series.points.end(),
                                        [](const ChartPoint& point) { return is_drawable(point); });
      ChartLayout::Line line{{}, colour, (series.faint ? 1.2F : is_curve ? 2.2F : 1.7F) * style_.scale};
      for (const ChartPoint& point : std::span(begin, end)) {
        if (series.style == SeriesStyle::bars) {
          add_bar(point, series);
          continue;
        }
        if (series.style != SeriesStyle::dots) line.points.push_back(layout_.px_of(point.x, point.y));
        if (has_dots || end - begin == 1) add_dot(point, point.hollow ? 3 : 2.5F, colour);
      }
      if (line.points.size() > 1) layout_.lines.push_back(std::move(line));
      begin = end == series.points.end() ? end : end + 1;
    }
  }

  const Chart& chart_;
  const Rect area_;
  const ChartStyle& style_;
  const Theme& theme_;
  const float label_height_ = size_of(ChartFont::label, "0").y;
  const float hairline_ = std::max(1.0F, std::floor(style_.scale));

  std::vector<double> xs_;  // all that the axes must cover
  std::vector<double> ys_;
  bool has_points_ = false;
  bool has_x_ticks_ = false;
  bool has_y_ticks_ = false;
  bool has_x_label_row_ = false;
  bool has_y_label_ = false;
  ChartLayout layout_;
};

}  // namespace

std::string shortened_to(float room_px, std::string text, ChartFont font, const ChartStyle& style) {
  if (style.measure(font, text).x <= room_px) return text;
  while (!text.empty() && style.measure(font, text + "…").x > room_px)
    text.resize(whole_characters(text, text.size() - 1).size());
  return text.empty() ? text : text + "…";
}

ChartLayout lay_out_chart(const Chart& chart, const Rect& area, const ChartStyle& style) {
  return ChartArranger(chart, area, style).arrange();
}

}  // namespace kstep
