// All the rows and columns that the user has, whether they are fitted or not.
//
// A row's id is its number in the table, and never changes: painting appends rows, and erasing only marks
// them. Labels that are exported therefore always line up with the source file.
#pragma once

#include "engine/data/row_set.h"
#include "engine/formats/table.h"

namespace kstep {

RowIds union_of(const RowIds& a, const RowIds& b);

// Immutable, and shared between threads.
struct PointSet {
  std::shared_ptr<const Table> table;
  RowIds erased;

  uint64_t size() const { return table->rows - erased.size(); }
};

using PointSetPtr = std::shared_ptr<const PointSet>;

inline PointSetPtr point_set_of(std::shared_ptr<const Table> table) {
  return std::make_shared<PointSet>(PointSet{std::move(table), {}});
}

// Those of `rows` that the point set has, and that are not erased.
RowSet existing_rows(const PointSet& points, const RowSet& rows);

// The values of one column in every row, erased ones included. A missing value is NaN.
std::vector<double> column_values(const PointSet& points, size_t column);

// A point set with the same columns and no rows.
PointSet without_rows(const PointSet& points);

constexpr const char* kPaintedFormat = "painted";  // the `format` of a table that rows were added to

// Appends a row for each of `values`, which holds a value for each of `columns`. The new rows have no value
// in any other column. It copies the whole table, and so suits small data only.
PointSet with_rows_added(const PointSet& points, const std::vector<size_t>& columns,
                         const std::vector<std::vector<double>>& values);

}  // namespace kstep
