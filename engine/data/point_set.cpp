// All the rows and columns that the user has, whether they are fitted or not.
#include "engine/data/point_set.h"

#include <cmath>
#include <iterator>

#include "engine/formats/cell_text.h"

namespace kstep {
namespace {

// The text of a table with painted rows. The rows of the source keep theirs, and the others get their
// values'.
struct PaintedTexts {
  Table::TextReader source;
  uint64_t source_rows;
  std::shared_ptr<const Table> values;

  void operator()(std::span<const size_t> columns, uint64_t first, size_t count, std::string* out) const {
    const size_t kept = first < source_rows ? std::min<uint64_t>(count, source_rows - first) : 0;
    for (const size_t c : columns) {
      if (kept > 0) source({&c, 1}, first, kept, out);
      out = std::ranges::move(value_texts(*values, {&c, 1}, first + kept, count - kept), out + kept).out;
    }
  }
};

}  // namespace

RowIds union_of(const RowIds& a, const RowIds& b) {
  RowIds both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

RowSet existing_rows(const PointSet& points, const RowSet& rows) {
  const uint64_t end = points.table->rows;
  return (rows.end() > end ? rows & RowSet::range(0, end) : rows) - RowSet::of(points.erased);
}

std::vector<double> column_values(const PointSet& points, size_t column) {
  std::vector<double> values(points.table->rows);
  if (!values.empty()) points.table->read({&column, 1}, 0, values.size(), values.data());
  return values;
}

PointSet without_rows(const PointSet& points) {
  Table table{.name = points.table->name, .columns = points.table->columns};
  for (Column& column : table.columns) column.first_cells.clear();
  return {std::make_shared<Table>(std::move(table)), {}};
}

PointSet with_rows_added(const PointSet& points, const std::vector<size_t>& columns,
                         const std::vector<std::vector<double>>& values) {
  const Table& old = *points.table;
  Table table{
      .name = old.name, .format = kPaintedFormat, .rows = old.rows + values.size(), .columns = old.columns};
  std::vector<std::vector<double>> cells;
  for (size_t column = 0; column < old.columns.size(); ++column) {
    std::vector<double>& own = cells.emplace_back(column_values(points, column));
    const auto given = static_cast<size_t>(std::ranges::find(columns, column) - columns.begin());
    for (const std::vector<double>& row : values) own.push_back(given < columns.size() ? row[given] : NAN);
    table.columns[column].missing =
        static_cast<uint64_t>(std::ranges::count_if(own, [](double value) { return std::isnan(value); }));
  }
  table.read = reader_of(std::move(cells));
  table.delimiter = old.delimiter;
  table.decimal_mark = old.decimal_mark;
  if (old.read_text) {
    // Each stroke refers to the source itself, so that it keeps no earlier stroke's table alive.
    const auto* earlier = old.read_text.target<PaintedTexts>();
    PaintedTexts texts = earlier != nullptr ? *earlier : PaintedTexts{old.read_text, old.rows};
    texts.values = std::make_shared<Table>(table);
    table.read_text = std::move(texts);
  }
  return {std::make_shared<Table>(std::move(table)), points.erased};
}

}  // namespace kstep
