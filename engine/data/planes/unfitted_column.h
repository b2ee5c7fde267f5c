// A column of the table that is drawn and not fitted: an axis, or the colour of the points.
#pragma once

#include <mutex>

#include "engine/data/dataset.h"

namespace kstep {

// One value for each point, in the dataset's order.
using PointValues = std::shared_ptr<const std::vector<float>>;

// Whether the column holds numbers, or text with few enough distinct values to be listed.
bool is_drawable(const Column& column);
void require_drawable(const Column& column);

// The positions of the levels, in the order in which they are shown: numbers by value, and then other text.
std::vector<size_t> sorted_levels(const std::vector<std::string>& levels);

// Gives each row a float32 coordinate, or NaN where the value is missing. A number is at (value - origin) /
// step. The levels of a text column are at 0, 1, 2 and so on, in sorted order. Any thread may use it.
class UnfittedColumn {
 public:
  // The origin and the step suit the points of `data`. With `jitter`, the rows of a level are spread a little
  // to either side of it. Throws if the column cannot be drawn.
  UnfittedColumn(const Dataset& data, size_t column, bool jitter);

  double origin() const { return origin_; }
  double step() const { return step_; }
  const std::vector<std::string>& levels() const { return levels_; }

  float coordinate_of_row(uint64_t row) const;
  // For any dataset of the same table. They are read once for each choice of rows.
  PointValues coordinates(const Dataset& data) const;

 private:
  float coordinate(double value, uint64_t row) const;

  std::shared_ptr<const Table> table_;
  size_t column_;
  bool jitter_;
  double origin_ = 0;
  double step_ = 1;
  std::vector<std::string> levels_;
  std::vector<float> level_coordinates_;  // by the level's position in the table's column

  mutable std::mutex mutex_;
  mutable std::vector<std::pair<RowSet, PointValues>> known_;  // by the rows that the dataset skips
};

}  // namespace kstep
