// Turns a HeatMap into boxes, dots and texts, in pixels.
#include "app/scene/chart/heat_map.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"

namespace kstep {
namespace {

// Lengths are in the design's pixels.
constexpr float kPadding = 5;
constexpr float kMostLineHeight = 30;
constexpr float kLeastColumnWidth = 36;
constexpr float kRoomyColumnWidth = 104;  // a heading may ask for this much; a longer one is shortened
constexpr float kMostColumnWidth = 150;
constexpr float kMostLineHeadingWidth = 210;
constexpr size_t kMostMeasured = 24;  // lines and columns, to choose the width of all

// Shares `room` out among as many bands of at least `least` as fit.
HeatBands bands_in(HeatBands bands, float room, float least, float most) {
  const auto fitting = static_cast<size_t>(std::max(0.0F, room / least));
  if (fitting <= bands.fixed) bands.fixed = 0;
  bands.shown = std::min(bands.count, fitting) - bands.fixed;
  bands.first = std::min(bands.first, bands.most_first());
  bands.size_px = std::clamp(room / static_cast<float>(std::max<size_t>(bands.slot_count(), 1)), least,
                             std::max(least, most));
  return bands;
}

class HeatMapArranger {
 public:
  HeatMapArranger(const HeatMap& map, const Rect& area, const ChartStyle& style)
      : map_(map), area_(area), style_(style), theme_(*style.theme) {}

  HeatMapLayout arrange(size_t first_line, size_t first_column) {
    const float left = area_.left + line_heading_width();
    // Headings take two rows where that brings more columns into view.
    const float one_row_width = column_width();
    wraps_headings_ = one_row_width * static_cast<float>(map_.columns.size()) > area_.right - left;
    const float least_width = column_width();
    wraps_headings_ = least_width < one_row_width;
    const float top = area_.top + text_height_ + px(4) + (wraps_headings_ ? heading_row_height() : 0);
    const float footer = text_height_ + px(4);
    layout_.lines =
        bands_in({map_.lines.size(), map_.fixed_lines, first_line, 0, top}, area_.bottom - footer - top,
                 text_height_ - px(1), px(kMostLineHeight * (map_.has_tall_lines ? 2.5F : 1)));
    layout_.columns =
        bands_in({map_.columns.size(), map_.fixed_columns, first_column, 0, left}, area_.right - left,
                 least_width, std::min(2 * least_width, px(kMostColumnWidth)));
    add_text(shortened(map_.corner, left - area_.left - px(kPadding)), theme_.secondary_text,
             {area_.left, top - text_height_ - px(4), left, top}, 0);
    for (size_t slot = 0; slot < layout_.columns.slot_count(); ++slot) add_column_heading(slot);
    for (size_t slot = 0; slot < layout_.lines.slot_count(); ++slot) add_line(slot);
    if (map_.marked.line && map_.marked.column)
      add_frame(layout_.rect_of(*map_.marked.line, *map_.marked.column));
    add_footer(layout_.lines.edge_px(layout_.lines.slot_count()) + px(3));
    return std::move(layout_);
  }

 private:
  float px(float length) const { return std::round(length * style_.scale); }
  float width_of(std::string_view text) const {
    return text.empty() ? 0 : static_cast<float>(std::ceil(style_.measure(ChartFont::label, text).x));
  }
  std::string shortened(const std::string& text, float room) const {
    return shortened_to(room, text, ChartFont::label, style_);
  }
  static std::string joined(const std::string& a, const std::string& b) {
    return a + (a.empty() || b.empty() ? "" : " ") + b;
  }

  // `anchor` runs from 0, at the left of `room`, to 1.
  void add_text(const std::string& text, Colour colour, const Rect& room, float anchor) {
    const float width = width_of(text);
    if (text.empty() || width > room.width()) return;
    const float left = std::round(room.left + anchor * (room.width() - width));
    const float top = std::round((room.top + room.bottom - text_height_) / 2);
    layout_.shapes.texts.push_back(
        {.text = text, .box = {left, top, left + width, top + text_height_}, .colour = colour});
  }

  float line_heading_width() const {
    float widest = width_of(map_.corner);
    for (const HeatHeading& line : map_.lines)
      widest = std::max(widest, px(14) + width_of(line.text) + px(10) + width_of(line.note));
    return std::min({widest + px(8), px(kMostLineHeadingWidth), std::round(0.4F * area_.width())});
  }

  float heading_row_height() const { return text_height_ - px(2); }

  // A column's heading, broken after a separator where that makes it narrowest. The first row may be empty.
  std::array<std::string, 2> rows_of(const std::string& heading) const {
    std::array<std::string, 2> best = {"", heading};
    const auto width = [&](const auto& rows) { return std::max(width_of(rows[0]), width_of(rows[1])); };
    for (size_t at = 1; wraps_headings_ && at < heading.size(); ++at) {
      if (std::string_view(" _-./").find(heading[at - 1]) == std::string_view::npos) continue;
      const std::array rows = {std::string(trim(heading.substr(0, at))), heading.substr(at)};
      if (width(rows) < width(best)) best = rows;
    }
    return best;
  }

  float column_width() const {
    const auto measured = [](size_t count, size_t i) { return i < kMostMeasured || i + 1 == count; };
    float widest = 0;
    for (size_t column = 0; column < map_.columns.size(); ++column) {
      if (!measured(map_.columns.size(), column)) continue;
      for (const std::string& row : rows_of(map_.columns[column].text))
        widest = std::max(widest, std::min(width_of(row), px(kRoomyColumnWidth)));
      for (size_t line = 0; line < map_.lines.size(); ++line) {
        if (!measured(map_.lines.size(), line)) continue;
        const HeatCell cell = map_.cell(line, column);
        widest = std::max({widest, width_of(cell.number),
                           std::min(width_of(joined(cell.text, cell.number)), px(kRoomyColumnWidth))});
      }
    }
    return std::clamp(widest + px(kPadding), px(kLeastColumnWidth), px(kMostColumnWidth));
  }

  Colour colour_of(const HeatHeading& heading, bool is_marked) const {
    return is_marked ? theme_.accent : heading.quiet ? theme_.secondary_text : theme_.text;
  }

  void add_column_heading(size_t slot) {
    const HeatBands& columns = layout_.columns;
    const size_t column = columns.index_in(slot);
    const Colour colour = colour_of(map_.columns[column], column == map_.marked.column);
    float bottom = layout_.lines.start_px - heading_row_height();
    for (const std::string& row : rows_of(map_.columns[column].text)) {
      const Rect room{columns.edge_px(slot), bottom - text_height_ - px(4), columns.edge_px(slot + 1),
                      bottom};
      add_text(shortened(row, room.width() - px(kPadding - 1)), colour, room, 0.5F);
      bottom += heading_row_height();
    }
  }

  void add_line(size_t slot) {
    const size_t line = layout_.lines.index_in(slot);
    const HeatHeading& heading = map_.lines[line];
    const Rect room{area_.left + px(14), layout_.lines.edge_px(slot), layout_.columns.start_px - px(8),
                    layout_.lines.edge_px(slot + 1) - hairline_};
    if (heading.swatch)
      layout_.shapes.dots.push_back(
          {{area_.left + px(5), room.middle().y}, 4 * style_.scale, *heading.swatch});
    add_text(shortened(heading.text, room.width() - width_of(heading.note) - px(6)),
             colour_of(heading, line == map_.marked.line), room, 0);
    add_text(heading.note, theme_.secondary_text, room, 1);
    for (size_t column = 0; column < layout_.columns.slot_count(); ++column)
      add_cell(line, layout_.columns.index_in(column));
    if (slot == layout_.lines.shown && slot > 0) {  // sets the fixed lines off
      const float right = layout_.columns.edge_px(layout_.columns.slot_count()) - hairline_;
      layout_.shapes.boxes.push_back({{area_.left, room.top - hairline_, right, room.top},
                                      theme_.panel.towards(theme_.secondary_text, 0.6F)});
    }
  }

  void add_cell(size_t line, size_t column) {
    const HeatCell cell = map_.cell(line, column);
    const Rect rect = layout_.rect_of(line, column);
    if (cell.colour) layout_.shapes.boxes.push_back({rect, *cell.colour});
    const float room = rect.width() - px(2) - width_of(" " + cell.number);
    add_text(joined(shortened(cell.text, room), cell.number),
             cell.colour ? text_colour_on(*cell.colour) : theme_.secondary_text, rect, 0.5F);
  }

  void add_frame(const Rect& cell) {
    if (cell.width() <= 0) return;
    const Rect outer = cell.grown(hairline_);
    const float width = 2 * hairline_;
    for (const Rect& side : {Rect{outer.left, outer.top, outer.right, outer.top + width},
                             Rect{outer.left, outer.bottom - width, outer.right, outer.bottom},
                             Rect{outer.left, outer.top, outer.left + width, outer.bottom},
                             Rect{outer.right - width, outer.top, outer.right, outer.bottom}})
      layout_.shapes.boxes.push_back({side, theme_.text});
  }

  // The ticks are written on the bar, so that the footer takes only one row.
  void add_bar(const ColourBar& bar, const Rect& rect) {
    const float inset = px(12);  // so that the labels at the ends lie on the bar
    const float length = rect.width() - 2 * inset;
    for (float left = rect.left; left < rect.right; left += hairline_) {
      layout_.shapes.boxes.push_back(
          {{left, rect.top, left + hairline_, rect.bottom},
           bar.colour_at(std::clamp((left - rect.left - inset) / length, 0.0F, 1.0F))});
    }
    std::vector<Rect> taken;
    for (const AxisTick& tick : bar.ticks) {
      const float half = width_of(tick.label) / 2 + px(2);
      const float middle = std::clamp(rect.left + inset + length * static_cast<float>(tick.value),
                                      rect.left + half, std::max(rect.left + half, rect.right - half));
      const Rect room{middle - half, rect.top, middle + half, rect.bottom};
      if (std::ranges::any_of(taken, [&](const Rect& other) { return other.meets(room); })) continue;
      taken.push_back(room);
      add_text(tick.label, text_colour_on(bar.colour_at(tick.value)), room, 0.5F);
    }
  }

  // The caption comes first in importance, so the later bars give way to it.
  void add_footer(float top) {
    Rect rest{area_.left, top, area_.right, top + text_height_};
    if (rest.bottom > area_.bottom) return;
    add_text(map_.caption, theme_.secondary_text, rest, 1);
    if (!map_.caption.empty()) rest.right -= width_of(map_.caption) + px(12);
    for (const ColourBar& bar : map_.bars) {
      const float label = width_of(bar.label) + px(6);
      const float width = std::min(px(25) * static_cast<float>(bar.ticks.size()), rest.width() - label);
      if (width < px(60)) return;
      add_text(bar.label, theme_.secondary_text, rest, 0);
      add_bar(bar, {rest.left + label, rest.top, rest.left + label + width, rest.bottom});
      rest.left += label + width + px(14);
    }
  }

  const HeatMap& map_;
  const Rect area_;
  const ChartStyle& style_;
  const Theme& theme_;
  const float text_height_ = static_cast<float>(std::ceil(style_.measure(ChartFont::label, "0").y));
  const float hairline_ = std::max(1.0F, std::floor(style_.scale));
  bool wraps_headings_ = false;
  HeatMapLayout layout_;
};

}  // namespace

std::optional<size_t> HeatBands::slot_of(size_t index) const {
  if (index >= count) return std::nullopt;
  if (index + fixed >= count) return slot_count() - (count - index);
  return index >= first && index < first + shown ? std::optional(index - first) : std::nullopt;
}

float HeatBands::edge_px(size_t slot) const {
  return std::round(start_px + size_px * static_cast<float>(slot));
}

std::optional<size_t> HeatBands::index_at(double px) const {
  if (px < start_px || px >= edge_px(slot_count()) || slot_count() == 0) return std::nullopt;
  return index_in(std::min(slot_count() - 1, static_cast<size_t>((px - start_px) / size_px)));
}

std::optional<HeatTarget> HeatMapLayout::target_at(Vec2 px) const {
  const HeatTarget target{lines.index_at(px.y), columns.index_at(px.x)};
  const bool is_beyond =
      (!target.line && px.y >= lines.start_px) || (!target.column && px.x >= columns.start_px);
  return is_beyond || (!target.line && !target.column) ? std::nullopt : std::optional(target);
}

Rect HeatMapLayout::rect_of(size_t line, size_t column) const {
  const std::optional<size_t> y = lines.slot_of(line);
  const std::optional<size_t> x = columns.slot_of(column);
  if (!x || !y) return {};
  return {columns.edge_px(*x), lines.edge_px(*y), columns.edge_px(*x + 1) - 1, lines.edge_px(*y + 1) - 1};
}

HeatMapLayout lay_out_heat_map(const HeatMap& map, const Rect& area, size_t first_line, size_t first_column,
                               const ChartStyle& style) {
  return HeatMapArranger(map, area, style).arrange(first_line, first_column);
}

Colour heat_colour(HeatHue hue, double fraction, const Theme& theme) {
  // By hue. The stops in each column have about the same lightness in OKLab.
  using Ramps = std::array<std::array<uint32_t, 5>, 3>;
  constexpr Ramps kOnDark = {{{0x23282F, 0x254C72, 0x2F76B4, 0x62A6E6, 0xB5D9FF},
                              {0x23282F, 0x6F3A22, 0xAE5625, 0xE0884A, 0xFFC89C},
                              {0x23282F, 0x523E72, 0x805EB0, 0xAE8EE0, 0xDDCBFF}}};
  constexpr Ramps kOnLight = {{{0xFFFFFF, 0xB4D4EE, 0x62A0D6, 0x2565AA, 0x0B3163},
                               {0xFFFFFF, 0xF8C4A4, 0xDE7E48, 0xAA4014, 0x5C1A06},
                               {0xFFFFFF, 0xD6C8EE, 0xA68AD2, 0x724EA6, 0x3C1E66}}};
  const bool on_dark = text_colour_on(theme.panel) == Colour::hex(0xFFFFFF);
  const std::array<uint32_t, 5>& stops = (on_dark ? kOnDark : kOnLight)[static_cast<size_t>(hue)];
  const double place = std::clamp(fraction, 0.0, 1.0) * 4;
  const size_t below = std::min<size_t>(3, static_cast<size_t>(place));
  return Colour::hex(stops[below])
      .towards(Colour::hex(stops[below + 1]), static_cast<float>(place - static_cast<double>(below)));
}

}  // namespace kstep
