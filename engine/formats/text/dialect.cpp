// Working out the delimiter and the decimal mark of delimited text from its first records.
#include "engine/formats/text/dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep::formats {

namespace {

constexpr size_t kRecordsForDelimiter = 200;
constexpr size_t kRecordsForRest = 2000;

struct NamedDelimiter {
  char delimiter;
  std::string_view name;
};

// In order of preference: the earlier ones are the less likely to occur inside a cell.
constexpr NamedDelimiter kDelimiters[] = {
    {'\t', "tab"}, {';', "semicolon"}, {'|', "bar"}, {',', "comma"}, {kSpaces, "space"}};

char parse_delimiter(const std::string& text) {
  for (const auto& [delimiter, name] : kDelimiters) {
    if (text == name) return delimiter;
  }
  if (text == "\\t") return '\t';
  if (text.size() == 1 && text.find_first_of("\"\r\n0123456789.+-eE") == std::string::npos) return text[0];
  throw InputError(
      fmt::format("{} cannot be {}. Give comma, semicolon, tab, space, or one character that is no "
                  "part of a number.",
                  mention(Setting::delimiter), quote(text)));
}

// The commonest number of cells, and the share of records that have it. Titles come first, so on a tie the
// later records win.
std::pair<size_t, double> usual_width(const std::vector<Record>& records) {
  std::map<size_t, size_t> counts;
  size_t width = 0;
  for (const Record& record : records) {
    if (++counts[record.cells.size()] >= counts[width]) width = record.cells.size();
  }
  return {width,
          static_cast<double>(counts[width]) / static_cast<double>(std::max<size_t>(records.size(), 1))};
}

// How well a delimiter has split the records, from -1 to 1. A cell that is a number counts for it, and a cell
// that still holds another delimiter counts against it.
double delimiter_score(const std::vector<Record>& records) {
  double score = 0;
  double cells = 0;
  for (const Record& record : records) {
    for (const std::string& cell : record.cells) {
      if (is_empty_cell(cell)) continue;
      ++cells;
      if (is_number_by_either_mark(cell)) {
        ++score;
      } else if (cell.find_first_of("\t;|,") != std::string::npos) {
        --score;
      }
    }
  }
  return score / std::max(cells, 1.0);
}

// Whether some cells are set apart by several tabs, to line them up. The rows then have uneven lengths, and
// would all have the same without their empty cells. A title does not count.
bool has_doubled_tabs(const std::vector<Record>& records) {
  std::set<size_t> lengths;
  std::set<size_t> filled;
  bool has_gap = false;
  for (const Record& record : records) {
    const std::vector<std::string>& cells = record.cells;
    const size_t count = cells.size() - std::ranges::count(cells, "");
    if (count == 1 && filled.empty()) continue;
    lengths.insert(cells.size());
    filled.insert(count);
    has_gap = has_gap || std::ranges::adjacent_find(cells, [](const std::string& a, const std::string& b) {
                           return a.empty() && !b.empty();
                         }) != cells.end();
  }
  // R and pandas leave the first name out, so a header that is indented shows an index and not alignment.
  return has_gap && lengths.size() > 1 && filled.size() == 1 && !records[0].cells[0].empty();
}

char guess_delimiter(std::string_view head, uint64_t from_line, bool decimal_comma) {
  char best = kNoDelimiter;
  double best_score = -1;
  bool tabs_are_merged = false;
  for (const auto& [delimiter, name] : kDelimiters) {
    if (delimiter == ',' && decimal_comma && head.find("\",") == std::string_view::npos &&
        head.find(",\"") == std::string_view::npos) {
      continue;
    }
    std::vector<Record> records = first_records(head, {delimiter}, from_line, kRecordsForDelimiter);
    if (delimiter == '\t' && has_doubled_tabs(records)) {
      records =
          first_records(head, {.delimiter = '\t', .merges_tabs = true}, from_line, kRecordsForDelimiter);
      tabs_are_merged = true;
    }
    const auto [width, share] = usual_width(records);
    // Splitting at spaces would also split at tabs, and lose the empty cells between them.
    if (width < 2 || (delimiter == kSpaces && best == '\t' && best_score > 1 && !tabs_are_merged)) continue;
    const double score = share + delimiter_score(records) / 2;
    if (score > best_score) {
      best = delimiter;
      best_score = score;
    }
  }
  return best;
}

// Counts the cells that parse with only one of the two decimal marks. "1,234" and "1.234" parse with both.
Decimal guess_decimal(const Dialect& dialect) {
  size_t points = 0;
  size_t commas = 0;
  for (const Record& record : dialect.records) {
    for (const std::string& cell : record.cells) {
      if (cell.find_first_of(".,") == std::string::npos) continue;
      const bool by_point = read_number(cell, Decimal::point).has_value();
      const bool by_comma = read_number(cell, Decimal::comma).has_value();
      points += by_point && !by_comma ? 1 : 0;
      // A cell such as 10.100.200 parses only with a decimal comma, but may be an address or a version.
      commas += by_comma && !by_point && cell.find(',') != std::string::npos ? 1 : 0;
    }
  }
  if (commas > points) return Decimal::comma;
  return points > 0 ? Decimal::point : Decimal::unknown;
}

// Whether the first column holds text, not counting one cell that may be its name.
bool starts_with_labels(const Dialect& dialect) {
  size_t numbers = 0;
  size_t texts = 0;
  for (const Record& record : dialect.records) {
    const std::string& cell = record.cells[0];
    if (is_number_by_either_mark(cell)) {
      ++numbers;
    } else if (record.cells.size() == dialect.width &&
               CellReader(Decimal::point, {}).read(cell).kind == CellKind::text) {
      ++texts;
    }
  }
  return dialect.width > 1 && (numbers == 0 || numbers + 1 < texts);
}

}  // namespace

std::vector<Record> first_records(std::string_view head, Syntax syntax, uint64_t from_line, size_t most) {
  std::vector<Record> records;
  Record record{.line = 1};
  while (record.begin < head.size() && records.size() < most) {
    const std::string_view rest = head.substr(record.begin);
    const std::string_view line = first_line(rest);
    record.end = record.begin + line.size() + 1;
    record.cells.clear();
    if (record.line >= from_line && !is_comment(line, syntax)) {
      RecordCursor cursor(rest, syntax);
      while (!cursor.done()) record.cells.emplace_back(cursor.next());
      record.end = cursor.position() - head.data();
    }
    if (!std::all_of(record.cells.begin(), record.cells.end(), is_empty_cell)) records.push_back(record);
    record.line += std::count(head.begin() + record.begin, head.begin() + record.end, '\n');
    record.begin = record.end;
  }
  return records;
}

Dialect find_dialect(std::string_view head, uint64_t from_line, const Source& source) {
  Dialect dialect;
  if (!source.decimal.empty()) {
    dialect.decimal = parse_choice(mention(Setting::decimal), source.decimal, {"point", "comma"}) == 0
                          ? Decimal::point
                          : Decimal::comma;
  }
  // A first line such as "sep=;" tells a spreadsheet the delimiter.
  std::string_view hint = first_line(head);
  if (hint.starts_with('"')) hint.remove_prefix(1);
  const bool hinted = hint.size() > 4 && lower_case(hint.substr(0, 4)) == "sep=";
  if (hinted) from_line = std::max<uint64_t>(from_line, 2);

  if (!source.delimiter.empty()) {
    dialect.syntax.delimiter = parse_delimiter(source.delimiter);
  } else if (hinted) {
    dialect.syntax.delimiter = parse_delimiter({hint[4]});
  } else {
    dialect.syntax.delimiter = guess_delimiter(head, from_line, dialect.decimal == Decimal::comma);
  }
  dialect.records = first_records(head, dialect.syntax, from_line, kRecordsForRest);
  if (dialect.syntax.delimiter == '\t' && source.delimiter.empty() && has_doubled_tabs(dialect.records)) {
    std::vector<Record> merged =
        first_records(head, {.delimiter = '\t', .merges_tabs = true}, from_line, kRecordsForRest);
    // An empty cell in quotes is meant, and stays.
    dialect.syntax.merges_tabs = !has_doubled_tabs(merged);
    if (dialect.syntax.merges_tabs) dialect.records = std::move(merged);
  }
  dialect.width = usual_width(dialect.records).first;
  if (starts_with_labels(dialect)) {
    dialect.syntax.labelled_width = dialect.width;
    dialect.records = first_records(head, dialect.syntax, from_line, kRecordsForRest);
  }
  dialect.has_all_records = dialect.records.size() < kRecordsForRest;
  if (source.decimal.empty()) dialect.decimal = guess_decimal(dialect);
  return dialect;
}

std::string ambiguous_cell(const Dialect& dialect, size_t column, size_t data_begin) {
  std::string first;
  for (const Record& record : dialect.records) {
    if (record.begin < data_begin || column >= record.cells.size()) continue;
    const std::string& cell = record.cells[column];
    if (cell.find_first_of(".,") == std::string::npos) continue;
    const bool by_point = read_number(cell, Decimal::point).has_value();
    if (by_point != read_number(cell, Decimal::comma).has_value()) return "";
    if (by_point && first.empty()) first = cell;
  }
  return first;
}

std::string describe(Syntax syntax) {
  if (syntax.delimiter == kNoDelimiter) return "one column";
  if (syntax.merges_tabs) return "separated by runs of tabs";
  for (const auto& [delimiter, name] : kDelimiters) {
    if (syntax.delimiter == delimiter) return fmt::format("{}-separated", name);
  }
  return "separated by " + quote({&syntax.delimiter, 1});
}

}  // namespace kstep::formats
