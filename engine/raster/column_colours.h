// The colour codes that show any column of the table, fitted or not.
#pragma once

#include "engine/raster/point_rasterizer.h"

namespace kstep {

// A code is 0 where the value is missing. For text it is otherwise the level plus one. For numbers it runs
// from 1 at `low` to kRampCodes at `high`.
struct ColumnColours {
  static constexpr uint16_t kRampCodes = 256;

  size_t column = 0;
  Classes codes;
  std::vector<std::string> levels;  // empty for numbers
  // The ramp leaves out the lowest and the highest hundredth, so that a few far values do not use it up.
  double low = 0;
  double high = 0;
  bool has_lower = false;
  bool has_higher = false;
  bool has_missing = false;

  bool is_ramp() const { return levels.empty(); }
};

ColumnColours read_column_colours(const Dataset& data, size_t column);

}  // namespace kstep
