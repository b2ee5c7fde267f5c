// Delimited text: find its dialect and layout, read its rows, and recognise row labels.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/readers.h"
#include "engine/formats/text/dialect.h"
#include "engine/formats/text/layout.h"
#include "engine/formats/text/rows.h"

namespace kstep::formats {

namespace {

// Gaps are allowed: an index keeps its numbers when rows are filtered out.
bool first_column_counts_up(const Table& table) {
  const size_t column = 0;
  std::vector<double> values;
  double previous = -1;
  for (uint64_t first = 0; first < table.rows; first += values.size()) {
    values.resize(std::min<uint64_t>(table.rows - first, 1 << 14));
    table.read({&column, 1}, first, values.size(), values.data());
    for (const double value : values) {
      if (std::isnan(value)) continue;
      if (value <= previous || value != std::floor(value)) return false;
      previous = value;
    }
  }
  return true;
}

// R and pandas leave the column of row labels unnamed, and pandas calls it "Unnamed: 0" when it saves it
// again.
void mark_row_labels(Table& table, const std::string& first_name) {
  if (table.columns.size() < 2 || (!first_name.empty() && first_name != "Unnamed: 0")) return;
  Column& column = table.columns[0];
  if (column.kind == ColumnKind::empty) return;
  if (column.kind == ColumnKind::text || !column.fault.empty() || first_column_counts_up(table)) {
    column.kind = ColumnKind::row_label;
  } else {
    table.notes.push_back(fmt::format(
        "The first column has no name but does not count up, so it was read as data; if it is an index, "
        "leave it out with {}.",
        mention(Setting::columns)));
  }
}

// Adds a note on the columns whose numbers, such as 1,234, do not show whether their comma or point marks
// decimals or thousands.
void note_ambiguous_marks(Table& table, const Dialect& dialect, size_t data_begin) {
  const bool decimal_comma = dialect.decimal == Decimal::comma;
  for (const char mark : {'.', ','}) {
    // Where commas separate the cells, a point is almost surely a decimal point and needs no note.
    if (mark == '.' && dialect.syntax.delimiter == ',' && !decimal_comma) continue;
    std::vector<std::string> names;
    std::string example;
    for (size_t c = 0; c < table.columns.size(); ++c) {
      const Column& column = table.columns[c];
      if (column.kind != ColumnKind::number || !column.fault.empty()) continue;
      const std::string cell = ambiguous_cell(dialect, c, data_begin);
      if (cell.find(mark) == std::string::npos) continue;
      if (names.empty()) example = cell;
      names.push_back(column.name);
    }
    if (names.empty()) continue;
    const bool is_decimal = (mark == ',') == decimal_comma;
    table.notes.push_back(fmt::format(
        "Read the {} in {} {} as marking {}, as in {}; if it marks {}, use {}.",
        mark == ',' ? "comma" : "point", names.size() > 1 ? "columns" : "column", quoted_list(names),
        is_decimal ? "decimals" : "thousands", quote(as_utf8(example)), is_decimal ? "thousands" : "decimals",
        mention(Setting::decimal, decimal_comma ? "point" : "comma")));
  }
}

void refuse_markup(std::string_view head) {
  const std::string start = lower_case(trim(head.substr(0, 64)));
  for (const std::string_view opening : {"<!doctype", "<html", "<?xml", "{\"", "{\n", "[{", "[[", "[\n"}) {
    if (!start.starts_with(opening)) continue;
    throw InputError(fmt::format("the file holds {}, not a table. Export the data as CSV.",
                                 opening[0] == '<' ? "HTML or XML" : "JSON"));
  }
}

}  // namespace

Table read_delimited(TextStream& text, const ReadRequest& request) {
  const Source& source = request.source;
  const std::string_view head = text.head();
  refuse_markup(head);
  const HeaderChoice choice = HeaderChoice::parse(source.header);
  std::vector<std::string> notes;
  const Dialect dialect = find_dialect(head, choice.line, source);
  if (dialect.records.empty()) {
    if (choice.line > 1) {
      throw InputError(fmt::format("there is no table at line {}, or it is over a megabyte down. Check {}.",
                                   choice.line, mention(Setting::header)));
    }
    throw InputError(
        fmt::format("{} is empty but for blank lines and comments. Check that it is the right file.",
                    text.head_is_all() ? "the file" : "the first megabyte of the file"));
  }
  const CellReader reader(dialect.decimal, source.missing);
  const Layout layout = find_layout(head, dialect, reader, choice, notes);
  text.drop(layout.data_begin);
  std::vector<DeclaredType> declared = layout.declared;
  declared.resize(layout.names.size(), DeclaredType::nothing);
  Table table = read_rows(text, {dialect.syntax, reader, layout.names, declared}, request);
  table.notes.insert(table.notes.begin(), notes.begin(), notes.end());
  if (dialect.syntax.merges_tabs) {
    table.notes.push_back(
        fmt::format("Read each run of tabs as one; if they stand around empty cells, use {}.",
                    mention(Setting::delimiter, "tab")));
  }
  for (const size_t c : layout.not_features) table.columns[c].fitted_by_default = false;
  if (layout.announced_rows && table.rows < request.most_rows && table.rows != *layout.announced_rows) {
    throw InputError(fmt::format(
        "the first line announces {}, but the file has {}. Mend the count, or use {} if the line is data.",
        counted(*layout.announced_rows, "row"), grouped(table.rows), mention(Setting::header, "no")));
  }

  // A delimiter at the end of each line does not make a column.
  while (table.columns.size() > 1 && table.columns.back().kind == ColumnKind::empty &&
         layout.names[table.columns.size() - 1].empty()) {
    table.columns.pop_back();
  }
  if (layout.has_header) mark_row_labels(table, layout.names[0]);
  for (size_t c = 0; c < table.columns.size(); ++c) {
    if (layout.has_header && layout.names[c].empty()) table.columns[c].header_cell = "";
  }
  const char usual_delimiter = dialect.decimal == Decimal::comma ? ';' : ',';
  table.delimiter = dialect.syntax.delimiter == kNoDelimiter ? usual_delimiter : dialect.syntax.delimiter;
  if (source.decimal.empty()) note_ambiguous_marks(table, dialect, layout.data_begin);
  table.format =
      fmt::format("{}{}text, {}, {}{}", text.encoding(), text.encoding().empty() ? "" : " ",
                  describe(dialect.syntax), dialect.decimal == Decimal::comma ? "decimal commas, " : "",
                  layout.has_header ? "with a header" : "without a header");
  return table;
}

}  // namespace kstep::formats
