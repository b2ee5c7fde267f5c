// The first walk over a table's chosen columns: which rows are complete, and how each column is spread.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "engine/base/parallel.h"
#include "engine/base/progress.h"
#include "engine/data/point_set.h"

namespace kstep {

// Consecutive rows of a table, less those that are masked or miss a chosen column.
struct RowPiece {
  size_t count = 0;
  size_t stride = 0;
  const double* values = nullptr;
  std::span<const uint32_t> skipped;

  const double* column(size_t j) const { return values + j * stride; }
};

// The slices in which a table is walked in parallel.
Slices slices_of(const Table& table);

using RowVisitor = std::function<void(const RowPiece&)>;

// Visits rows [begin, end) in order.
void walk_rows(const Table& table, std::span<const size_t> columns, const RowSet& masked, uint64_t begin,
               uint64_t end, Progress& progress, const RowVisitor& visit);

struct ColumnSpread {
  double count = 0;
  double mean = 0;
  double squares = 0;  // about the mean
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  // The deviation of values so large that `squares` may overflow. Only `survey_each_column` sets it.
  std::optional<double> huge_deviation;

  double deviation() const;  // of the population
  void merge(const ColumnSpread& other);
};

struct Survey {
  std::vector<ColumnSpread> columns;
  RowSet skipped;  // masked or incomplete
};

Survey survey_columns(const Table& table, std::span<const size_t> columns, const RowSet& masked,
                      Progress& progress);

// Each column of numbers by itself, over the rows that have it. Other columns get a count of zero.
std::vector<ColumnSpread> survey_each_column(const Table& table, Progress& progress);

}  // namespace kstep
