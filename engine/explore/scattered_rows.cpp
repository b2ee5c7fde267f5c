// Reads rows that need not be neighbours.
#include "engine/explore/scattered_rows.h"

#include "engine/formats/cell_text.h"

namespace kstep {
namespace {

// read(first, count) returns the cells of consecutive rows, column by column.
template <typename Cell, typename Read>
std::vector<Cell> gather(size_t columns, std::span<const uint32_t> rows, Read read) {
  std::vector<Cell> cells(columns * rows.size());
  for (size_t begin = 0, end = 1; begin < rows.size() && columns > 0; begin = end++) {
    while (end < rows.size() && rows[end] == rows[end - 1] + uint64_t{1}) ++end;
    const size_t count = end - begin;
    std::vector<Cell> run = read(rows[begin], count);
    if (count == rows.size()) return run;
    for (size_t c = 0; c < columns; ++c)
      std::ranges::move(std::span(run).subspan(c * count, count), &cells[c * rows.size() + begin]);
  }
  return cells;
}

}  // namespace

std::vector<double> values_at(const Table& table, std::span<const size_t> columns,
                              std::span<const uint32_t> rows) {
  return gather<double>(columns.size(), rows, [&](uint64_t first, size_t count) {
    std::vector<double> values(columns.size() * count);
    table.read(columns, first, count, values.data());
    return values;
  });
}

std::vector<std::string> texts_at(const Table& table, std::span<const size_t> columns,
                                  std::span<const uint32_t> rows) {
  return gather<std::string>(columns.size(), rows, [&](uint64_t first, size_t count) {
    return cell_texts(table, columns, first, count);
  });
}

}  // namespace kstep
