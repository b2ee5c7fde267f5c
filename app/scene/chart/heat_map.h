// A grid of coloured cells with headings and colour bars, as a value that knows nothing of pixels; and its
// layout.
//
//   corner       column 0   column 1   column 2
//   ● line 0  n  ▒▒ text ▒▒ ░░ text ░░ ▓▓ text ▓▓
//   ● line 1  n  ░░ text ░░ ▒▒ text ▒▒ ░░ text ░░
//   label ▓▒░ ticks ░▒▓                    caption
#pragma once

#include "app/scene/chart/chart_layout.h"

namespace kstep {

struct HeatHeading {
  std::string text;
  std::string note;  // for a line: a number at the right of its heading
  std::optional<Colour> swatch;
  bool quiet = false;  // it is drawn paler
};

struct HeatCell {
  std::string text;    // shortened if need be
  std::string number;  // after the text; shown whole or not at all
  std::optional<Colour> colour;
};

// A cell, or with one part empty the heading of a line or of a column.
struct HeatTarget {
  std::optional<size_t> line;
  std::optional<size_t> column;

  bool operator==(const HeatTarget&) const = default;
};

struct ColourBar {
  std::string label;
  std::function<Colour(double fraction)> colour_at;
  std::vector<AxisTick> ticks;  // at fractions of its length; where they collide, the earlier ones win
};

struct HeatMap {
  std::string corner;
  std::vector<HeatHeading> lines;
  std::vector<HeatHeading> columns;
  // So many at the end, such as totals, stay in view when the others scroll.
  size_t fixed_lines = 0;
  size_t fixed_columns = 0;
  // Cells are worked out when they are shown, so that their number costs nothing.
  std::function<HeatCell(size_t line, size_t column)> cell;
  std::function<std::string(const HeatTarget&)> describe;  // in words, for a tooltip; it may be empty
  HeatTarget marked;
  bool has_tall_lines = false;  // where there is room
  std::vector<ColourBar> bars;
  std::string caption;
};

// The lines, or the columns, that are in view. They scroll by whole cells.
struct HeatBands {
  size_t count = 0;
  size_t fixed = 0;
  size_t first = 0;
  size_t shown = 0;  // of those that scroll
  float start_px = 0;
  float size_px = 0;

  size_t slot_count() const { return shown + fixed; }
  size_t most_first() const { return count - slot_count(); }
  size_t index_in(size_t slot) const { return slot < shown ? first + slot : count - (slot_count() - slot); }
  std::optional<size_t> slot_of(size_t index) const;
  float edge_px(size_t slot) const;  // where it starts
  std::optional<size_t> index_at(double px) const;
};

struct HeatMapLayout {
  ChartLayout shapes;  // its axes are not used
  HeatBands lines;
  HeatBands columns;

  std::optional<HeatTarget> target_at(Vec2 px) const;
  Rect rect_of(size_t line, size_t column) const;  // it has no size if the cell is out of view
};

// Cells keep a size at which they can be read. Those that do not fit are reached by `first_line` and
// `first_column`.
HeatMapLayout lay_out_heat_map(const HeatMap& map, const Rect& area, size_t first_line, size_t first_column,
                               const ChartStyle& style);

// Ramps of evenly changing lightness, which lead away from the panel's colour. `fraction` runs from 0 to 1.
enum class HeatHue { blue, orange, purple };
Colour heat_colour(HeatHue hue, double fraction, const Theme& theme);

}  // namespace kstep
