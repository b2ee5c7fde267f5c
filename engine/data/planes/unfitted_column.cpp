// A column of the table that is drawn and not fitted.
#include "engine/data/planes/unfitted_column.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/random.h"
#include "engine/base/text.h"

namespace kstep {

bool is_drawable(const Column& column) {
  return !column.levels.empty() || (column.kind == ColumnKind::number && column.fault.empty());
}

void require_drawable(const Column& column) {
  if (column.kind == ColumnKind::number && !column.fault.empty()) throw InputError(column.fault);
  if (!is_drawable(column)) {
    throw InputError(
        fmt::format("column {} cannot be drawn. Choose one of numbers, or of text with few distinct values.",
                    quote(column.name)));
  }
}

std::vector<size_t> sorted_levels(const std::vector<std::string>& levels) {
  std::vector<size_t> order(levels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t level) {
    return std::pair(to_number(levels[level]).value_or(INFINITY), std::string_view(levels[level]));
  });
  return order;
}

UnfittedColumn::UnfittedColumn(const Dataset& data, size_t column, bool jitter)
    : table_(data.point_set()->table), column_(column), jitter_(jitter) {
  const Column& source = table_->columns[column];
  require_drawable(source);
  if (!source.levels.empty()) {
    level_coordinates_.resize(source.levels.size());
    for (const size_t level : sorted_levels(source.levels)) {
      level_coordinates_[level] = static_cast<float>(levels_.size());
      levels_.push_back(source.levels[level]);
    }
    return;
  }
  std::vector<double> sample(data.sample().size());
  for (size_t i = 0; i < sample.size(); ++i)
    table_->read({&column_, 1}, data.row_of(data.sample()[i]), 1, &sample[i]);
  std::erase_if(sample, [](double value) { return std::isnan(value); });
  if (sample.empty()) return;
  std::ranges::sort(sample);
  origin_ = sample[sample.size() / 2];
  // The step is 1 wherever float32 allows, so that two such columns are drawn at equal scales.
  const double half_range = sample.back() / 2 - sample.front() / 2;
  if (half_range > 0 && std::abs(std::ilogb(half_range)) > 40)
    step_ = std::ldexp(1.0, std::ilogb(half_range));
}

float UnfittedColumn::coordinate(double value, uint64_t row) const {
  constexpr double kJitterWidth = 0.6;
  if (std::isnan(value)) return NAN;
  if (levels_.empty())
    return static_cast<float>(std::clamp((value - origin_) / step_, -kMaxStored, kMaxStored));
  const double offset = jitter_ ? kJitterWidth * (Random(column_).uniform(row) - 0.5) : 0;
  return level_coordinates_[static_cast<size_t>(value)] + static_cast<float>(offset);
}

float UnfittedColumn::coordinate_of_row(uint64_t row) const {
  double value = 0;
  table_->read({&column_, 1}, row, 1, &value);
  return coordinate(value, row);
}

PointValues UnfittedColumn::coordinates(const Dataset& data) const {
  const std::lock_guard lock(mutex_);
  const RowSet& skipped = data.skipped_rows();
  for (const auto& [rows, values] : known_) {
    if (rows == skipped) return values;
  }
  require_memory(data.n() * sizeof(float), "drawing column " + quote(table_->columns[column_].name));
  std::vector<float> coordinates(data.n());
  constexpr size_t kPieceRows = 16384;
  parallel_for((table_->rows + kPieceRows - 1) / kPieceRows, [&](size_t piece) {
    const uint64_t first = piece * kPieceRows;
    std::vector<double> values(std::min<uint64_t>(kPieceRows, table_->rows - first));
    table_->read({&column_, 1}, first, values.size(), values.data());
    uint64_t point = first - skipped.count_before(first);
    for (size_t i = 0; i < values.size(); ++i) {
      if (!skipped.contains(first + i)) coordinates[point++] = coordinate(values[i], first + i);
    }
  });
  return known_.emplace_back(skipped, std::make_shared<std::vector<float>>(std::move(coordinates))).second;
}

}  // namespace kstep
