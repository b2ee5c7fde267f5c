// Writes the source table, cell for cell, with each row's cluster after it.
#include "engine/results/table_file.h"

#include <numeric>

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/formats/cell_text.h"
#include "engine/results/csv.h"

namespace kstep {
namespace {

// Semicolons stay, since they go with decimal commas and with the spreadsheets that expect those.
char delimiter_for(const std::string& path, const Table& table) {
  if (lower_case(path).ends_with(".tsv")) return '\t';
  return table.delimiter == ';' || table.decimal_mark == ',' ? ';' : ',';
}

// Makes the lines of the file. Any thread may use it.
struct TableLines {
  const Labels& labels;
  const ClusterNames& names;
  const Dataset& data;
  RowSet rows;
  bool with_numbers = false;
  char delimiter = ',';

  std::string header() const {
    const Table& table = data.table();
    std::string out;
    const auto add = [&](const std::string& name) {
      append_name(out, name, delimiter);
      out += delimiter;
    };
    if (with_numbers) add(added_column_name(table, "row"));
    for (const Column& column : table.columns) add(column.header_cell.value_or(column.name));
    add(added_column_name(table, "cluster"));
    if (!names.empty()) add(added_column_name(table, "cluster_name"));
    if (!labels.probabilities.empty()) add(added_column_name(table, "probability"));
    out.back() = '\n';
    return out;
  }

  // Those among rows [begin, end).
  std::string lines(uint64_t begin, uint64_t end) const {
    const uint64_t before = rows.count_before(begin);
    const uint64_t up_to_end = rows.count_before(end);
    if (before == up_to_end) return "";
    const uint64_t first = rows.nth(before);
    const size_t count = rows.nth(up_to_end - 1) + 1 - first;
    std::vector<size_t> columns(data.table().columns.size());
    std::iota(columns.begin(), columns.end(), 0);
    const std::vector<std::string> cells = cell_texts(data.table(), columns, first, count);
    std::string out;
    for (size_t i = 0; i < count; ++i) {
      if (!rows.contains(first + i)) continue;
      if (with_numbers) {
        append_number(out, first + i);
        out += delimiter;
      }
      for (const size_t column : columns) {
        append_cell(out, cells[column * count + i], delimiter);
        out += delimiter;
      }
      append_label(out, data.point_of(first + i));
      out += '\n';
    }
    return out;
  }

  void append_label(std::string& out, std::optional<uint64_t> point) const {
    if (point) append_number(out, labels.clusters[*point]);
    if (!names.empty()) {
      out += delimiter;
      const auto named = point ? names.find(labels.clusters[*point]) : names.end();
      if (named != names.end()) append_cell(out, named->second, delimiter);
    }
    if (labels.probabilities.empty()) return;
    out += delimiter;
    if (!point) return;
    std::string probability;
    append_number(probability, labels.probabilities[*point]);
    std::ranges::replace(probability, '.', data.table().decimal_mark);
    append_cell(out, probability, delimiter);
  }
};

}  // namespace

std::string added_column_name(const Table& table, const std::string& wanted) {
  std::string name = wanted;
  const auto has_it = [&](const Column& column) { return lower_case(column.name) == name; };
  for (int number = 2; std::ranges::any_of(table.columns, has_it); ++number)
    name = wanted + '_' + std::to_string(number);
  return name;
}

void write_table(const std::string& path, const Labels& labels, const ClusterNames& names,
                 const Dataset& data, const std::optional<RowSet>& only_rows, Progress& progress) {
  constexpr size_t kCellsInPiece = 32768;
  const Table& table = data.table();
  const TableLines text{.labels = labels,
                        .names = names,
                        .data = data,
                        .rows = only_rows.value_or(RowSet::range(0, table.rows)),
                        .with_numbers = only_rows.has_value(),
                        .delimiter = delimiter_for(path, table)};
  progress.begin("Writing the table", table.rows);
  OutputFile file(path, &progress);
  file.write(text.header());
  // The threads make a batch of pieces at a time, which are then written in order.
  const uint64_t piece_rows = std::max<size_t>(16, kCellsInPiece / table.columns.size());
  std::vector<std::string> pieces(8 * static_cast<size_t>(thread_count()));
  for (uint64_t first = 0; first < table.rows; first += pieces.size() * piece_rows) {
    parallel_for(pieces.size(), [&](size_t i) {
      const uint64_t begin = std::min(table.rows, first + i * piece_rows);
      const uint64_t end = std::min(table.rows, begin + piece_rows);
      pieces[i] = text.lines(begin, end);
      progress.advance(end - begin);
    });
    for (const std::string& piece : pieces) file.write(piece);
  }
  file.commit();
}

}  // namespace kstep
