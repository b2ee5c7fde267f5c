// Telling titles, column names and units from the data at the top of delimited text.
#include "engine/formats/text/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/encoding.h"
#include "engine/formats/text/orange.h"

namespace kstep::formats {

namespace {

bool is_digits(const std::string& cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789", cell[0] == '-' ? 1 : 0) == std::string::npos;
}

// The number of cells up to the last that holds anything.
size_t used_width(const Record& record) {
  return record.cells.rend() - std::find_if_not(record.cells.rbegin(), record.cells.rend(), is_empty_cell);
}

// Classifies the first records of a file as titles, headings, units or data. It compares them with the later
// records, which show the columns that hold numbers.
class TopRecords {
 public:
  TopRecords(const Dialect& dialect, const CellReader& reader)
      : records_(dialect.records), width_(dialect.width), reader_(reader) {
    const size_t first = records_.size() > 3 ? records_.size() / 2 : std::min<size_t>(1, records_.size() - 1);
    std::vector<size_t> numbers(width_);
    std::vector<size_t> texts(width_);
    for (size_t r = first; r < records_.size(); ++r) {
      for (size_t c = 0; c < std::min(width_, records_[r].cells.size()); ++c) {
        const CellKind kind = kind_of(records_[r].cells[c]);
        numbers[c] += kind == CellKind::number ? 1 : 0;
        texts[c] += kind == CellKind::text ? 1 : 0;
      }
    }
    for (size_t c = 0; c < width_; ++c) {
      if (numbers[c] > 0 && numbers[c] >= texts[c]) numeric_.push_back(c);
    }
  }

  struct Tally {
    size_t numbers = 0;
    size_t texts = 0;
    size_t words = 0;  // the texts that do not look like mistyped numbers
  };

  Tally tally(size_t r) const {
    Tally tally;
    for (const size_t c : numeric_) {
      if (c >= records_[r].cells.size()) break;
      const std::string& cell = records_[r].cells[c];
      const CellKind kind = kind_of(cell);
      tally.numbers += kind == CellKind::number ? 1 : 0;
      tally.texts += kind == CellKind::text ? 1 : 0;
      tally.words += kind == CellKind::text && !resembles_number(cell) ? 1 : 0;
    }
    return tally;
  }

  // Whether the record is a single text above a table of several columns.
  bool is_title(size_t r) const {
    return width_ > 1 && used_width(records_[r]) == 1 && kind_of(records_[r].cells[0]) == CellKind::text &&
           (records_[r].cells.size() == 1 || (width_ > 2 && r + 1 < records_.size() && is_heading(r + 1)));
  }

  // Whether the record has text in the columns that hold numbers.
  bool is_heading(size_t r) const {
    const Tally found = tally(r);
    return numeric_.empty() || found.words > 0 || (found.texts > 0 && found.numbers == 0);
  }

  // Finds the header: of the headings above the first row that is plainly data, the one that names the most
  // columns. In a tie the first wins, since units follow names, unless a blank line sets it apart as a title.
  std::optional<size_t> best_heading() const {
    std::optional<size_t> best;
    size_t most_names = 0;
    for (size_t r = 0; r < records_.size(); ++r) {
      const Tally found = tally(r);
      if (best && 2 * most_names > width_ && found.numbers > 0 && tally(*best).numbers == 0) break;
      if (!is_heading(r) && 2 * found.numbers > numeric_.size()) break;
      if (!is_heading(r) || is_title(r)) continue;
      std::unordered_set<std::string_view> names(records_[r].cells.begin(), records_[r].cells.end());
      names.erase("");
      const size_t count = std::min(names.size() + (records_[r].cells[0].empty() ? 1 : 0), width_);
      const bool set_apart = r > 0 && records_[r].begin > records_[r - 1].end && !numeric_.empty();
      if (!best || count > most_names ||
          (count == most_names && (set_apart || found.numbers < tally(*best).numbers))) {
        best = r;
        most_names = count;
      }
    }
    return best;
  }

  // Whether the record's numbers are 0, 1, 2, … as pandas names columns, or are years in a row.
  bool counts_up(size_t r) const {
    const std::vector<std::string>& cells = records_[r].cells;
    if (cells.size() != width_) return false;
    const size_t first = is_digits(cells[0]) ? 0 : 1;
    if (cells.size() < first + 2 || !is_digits(cells[first])) return false;
    const double start = to_number(cells[first]).value_or(-1);
    for (size_t c = first; c < cells.size(); ++c) {
      if (!is_digits(cells[c]) || to_number(cells[c]) != start + static_cast<double>(c - first)) return false;
    }
    return start == 0 || (start >= 1800 && start <= 2200);
  }

  // Whether there are several records after this one, and nearly all end in a number that is not written
  // whole.
  bool fractions_follow(size_t r) const {
    const auto whole = std::count_if(records_.begin() + r + 1, records_.end(),
                                     [](const Record& record) { return is_digits(record.cells.back()); });
    const size_t count = records_.size() - r - 1;
    return count >= 3 && 5 * static_cast<size_t>(whole) < count;
  }

  // Whether the record is an empty corner and then numbers, above a first column without gaps.
  bool has_corner(size_t r) const {
    const std::vector<std::string>& cells = records_[r].cells;
    const auto is_number = [&](const std::string& cell) { return kind_of(cell) == CellKind::number; };
    // Fractions both beside and below the corner are a row that lacks its first value.
    const bool whole = !has_fraction(records_[r]);
    const auto has_label = [&](const Record& record) {
      const CellKind kind = kind_of(record.cells[0]);
      return kind == CellKind::text || (kind == CellKind::number && (whole || is_digits(record.cells[0])));
    };
    return r + 1 < records_.size() && cells.size() == width_ && cells[0].empty() &&
           std::all_of(cells.begin() + 1, cells.begin() + used_width(records_[r]), is_number) &&
           std::all_of(records_.begin() + r + 1, records_.end(), has_label);
  }

  // Whether the record's numbers are unlike those below, as names would be: distinct whole numbers above
  // fractions, or even steps above uneven ones.
  bool stands_out(size_t r) const {
    if (r + 1 == records_.size()) return false;
    if (steps_evenly(records_[r]) && !steps_evenly(records_[r + 1])) return true;
    const std::vector<double> numbers = numbers_of(records_[r]);
    const size_t fractional = std::count_if(records_.begin() + r + 1, records_.end(),
                                            [&](const Record& record) { return has_fraction(record); });
    return !has_fraction(records_[r]) && 2 * fractional >= records_.size() - r && width_ > 1 &&
           std::unordered_set(numbers.begin(), numbers.end()).size() == numeric_.size();
  }

  // Whether the record is a row of units, which has words in all the columns that hold numbers. It is data
  // instead if it has a label like the rows below, or if those rows use the same words.
  bool is_units(size_t r) const {
    if (r + 1 >= records_.size()) return false;
    if (const Tally found = tally(r); found.numbers > 0 || found.words == 0) return false;
    const std::vector<std::string>& cells = records_[r].cells;
    const std::vector<std::string>& next = records_[r + 1].cells;
    bool labelled = false;
    for (size_t c = 0; c < std::min(cells.size(), next.size()); ++c) {
      if (kind_of(cells[c]) != CellKind::text) continue;
      const std::string word = lower_case(cells[c]);
      if (word == "unit" || word == "units" || word[0] == '(' || word[0] == '[') return true;
      const auto repeats = [&](const Record& record) {
        return c < record.cells.size() && record.cells[c] == cells[c];
      };
      if (std::binary_search(numeric_.begin(), numeric_.end(), c)) {
        if (word == "unknown" || std::any_of(records_.begin() + r + 1, records_.end(), repeats)) return false;
      } else if (kind_of(next[c]) == CellKind::text &&
                 resembles_number(cells[c]) == resembles_number(next[c])) {
        labelled = true;
      }
    }
    return !labelled;
  }

 private:
  std::vector<double> numbers_of(const Record& record) const {
    std::vector<double> numbers;
    for (const size_t c : numeric_) {
      if (c >= record.cells.size()) break;
      if (const std::optional<double> value = number(record.cells[c])) numbers.push_back(*value);
    }
    return numbers;
  }

  bool has_fraction(const Record& record) const {
    return std::any_of(numeric_.begin(), numeric_.end(), [&](size_t c) {
      return c < record.cells.size() && !is_digits(record.cells[c]) &&
             std::isfinite(number(record.cells[c]).value_or(NAN));
    });
  }

  bool steps_evenly(const Record& record) const {
    const std::vector<double> numbers = numbers_of(record);
    if (numbers.size() < 3) return false;
    const double step = numbers[1] - numbers[0];
    return std::adjacent_find(numbers.begin(), numbers.end(), [&](double a, double b) {
             return !(std::abs(b - a - step) < 1e-6 * std::abs(step));
           }) == numbers.end();
  }

  std::optional<double> number(const std::string& cell) const {
    return read_number(cell, reader_.decimal() == Decimal::comma ? Decimal::comma : Decimal::point);
  }

  // Unlike CellReader, this takes a missing-value code such as -999 for a number, and "1,234" too.
  CellKind kind_of(const std::string& cell) const {
    return number(cell) ? CellKind::number : reader_.read(cell).kind;
  }

  const std::vector<Record>& records_;
  size_t width_;
  const CellReader& reader_;
  std::vector<size_t> numeric_;  // the columns in which the later records hold numbers
};

// R's write.table gives no name to its first column, which holds quoted names, other text, or 1, 2, 3, …
bool starts_with_row_names(std::string_view head, const std::vector<Record>& records, size_t first) {
  for (size_t r = first; r < records.size(); ++r) {
    const std::string& cell = records[r].cells[0];
    if (head[records[r].begin] != '"' && to_number(cell) && cell != std::to_string(r - first + 1))
      return false;
  }
  return true;
}

// The lines up to the last that is not blank.
std::string_view without_blank_tail(std::string_view lines, Syntax syntax) {
  while (!lines.empty()) {
    const size_t last = lines.substr(0, lines.size() - 1).rfind('\n') + 1;
    if (!is_blank(first_line(lines.substr(last)), syntax)) break;
    lines = lines.substr(0, last);
  }
  return lines;
}

// The names in a header that starts like a comment. Its # is a part of the first name where it means
// "number", as in "# of rooms", or where other names start with one too.
std::vector<std::string> uncommented_names(std::string_view line, Syntax syntax) {
  const std::vector<std::string> names = split_line(line, syntax);
  const auto has_hash = [](const std::string& name) { return name.starts_with('#'); };
  const bool is_name = (names[0] == "#" && syntax.delimiter != kSpaces) ||
                       lower_case(names[0]).starts_with("# of ") ||
                       (has_hash(names[0]) && std::any_of(names.begin() + 1, names.end(), has_hash));
  return is_name ? names
                 : split_line(line.substr(std::min(line.find_first_not_of("#%"), line.size())), syntax);
}

// NumPy and gnuplot write the names as a comment. Between spaces they cannot be told from a remark.
std::vector<std::string> commented_names(std::string_view above, const Dialect& dialect) {
  above = trim(above);
  const std::string_view line = above.substr(above.rfind('\n') + 1);
  if (dialect.syntax.delimiter == kSpaces || dialect.width < 2 || !is_comment(line, dialect.syntax))
    return {};
  const std::vector<std::string> names = uncommented_names(line, dialect.syntax);
  const bool has_number =
      std::any_of(names.begin(), names.end(), [](const std::string& name) { return to_number(name); });
  return names.size() == dialect.width && !has_number ? names : std::vector<std::string>();
}

// Throws if the file is ambiguous: under a single name, "1,5" may be two numbers below a title, or one number
// below a header.
void refuse_lone_decimal_commas(const Dialect& dialect, size_t first) {
  if (dialect.syntax.delimiter != ',' || dialect.width != 2 || dialect.decimal != Decimal::unknown ||
      first == 0)
    return;
  const std::vector<Record>& records = dialect.records;
  for (size_t r = first; r < records.size(); ++r) {
    if (!read_number(join(records[r].cells, ","), Decimal::comma)) return;
  }
  throw InputError(fmt::format(
      "{} on line {} may be one number or two, and line {} names one column. Use {} for one, or {} for two.",
      quote(join(records[first].cells, ",")), records[first].line, records[first - 1].line,
      mention(Setting::decimal, "comma"), mention(Setting::header, "no")));
}

std::string shown(std::string_view head, const Record& record) {
  return quote(
      as_utf8(first_line(head.substr(record.begin, std::min<size_t>(record.end - record.begin, 60)))));
}

// The n of a first line `n d` or `n` above rows of d numbers between blanks. In word2vec's text, each row has
// a word before its numbers. Where d is 2 the line has a row's width, and only fractions below set it apart.
std::optional<uint64_t> announced_rows(const TopRecords& top, const Dialect& dialect) {
  const std::vector<std::string>& cells = dialect.records[0].cells;
  const auto is_count = [](const std::string& cell) {
    return is_digits(cell) && cell[0] > '0' && cell.size() < 11;
  };
  if (dialect.syntax.delimiter != kSpaces || dialect.records.size() < 2 || dialect.width < 2 ||
      cells.size() > 2 || !std::ranges::all_of(cells, is_count)) {
    return std::nullopt;
  }
  const uint64_t n = std::stoull(cells[0]);
  const size_t d = dialect.width - (dialect.syntax.labelled_width > 0 ? 1 : 0);
  if (cells.size() == 2 && std::stoull(cells[1]) != d && std::stoull(cells[1]) != dialect.width)
    return std::nullopt;
  const size_t seen = dialect.records.size() - 1;
  if (cells.size() == dialect.width &&
      !(top.fractions_follow(0) && (dialect.has_all_records ? n == seen : n >= seen)))
    return std::nullopt;
  return n;
}

// Whether all the cells of the record are in quotes, and those of no later one. R writes a header so, and the
// quotes then show that numbers such as "400" are names.
bool alone_is_quoted(std::string_view head, const std::vector<Record>& records, size_t r) {
  const auto is_quoted = [&](const Record& record) {
    const std::string_view text = head.substr(record.begin, record.end - record.begin);
    return static_cast<size_t>(std::ranges::count(text, '"')) >= 2 * record.cells.size();
  };
  // A comma needs its quotes, so they show nothing.
  const bool all_need_quotes = std::ranges::all_of(
      records[r].cells, [](const std::string& cell) { return cell.find(',') != std::string::npos; });
  return r + 1 < records.size() && is_quoted(records[r]) && !all_need_quotes &&
         std::none_of(records.begin() + r + 1, records.end(), is_quoted);
}

std::optional<size_t> guess_header(std::string_view head, const TopRecords& top, const Dialect& dialect,
                                   size_t first, std::vector<std::string>& notes) {
  const std::vector<Record>& records = dialect.records;
  std::optional<size_t> header = top.best_heading();
  if (header.value_or(first) == first && alone_is_quoted(head, records, first)) return first;
  if (!header) {
    const bool counts_up = top.counts_up(first);
    if (top.has_corner(first) ||
        (counts_up && (records[first].cells[0].empty() || top.fractions_follow(first)))) {
      header = first;
    } else if ((counts_up && dialect.width > 2) || top.stands_out(first)) {
      notes.push_back(fmt::format("Read line {} as data; if it names the columns, use {}.",
                                  records[first].line, mention(Setting::header, "yes")));
    }
  }
  if (header && top.tally(*header).numbers > 0) {
    notes.push_back(
        fmt::format("Read line {} as column names although it holds numbers; if it is data, use {}.",
                    records[*header].line, mention(Setting::header, "no")));
  }
  return header;
}

// Makes as many names as the rows from `first` on have cells.
void fit_names(std::string_view head, const Dialect& dialect, const Record& header, size_t first,
               std::vector<std::string>& names, std::vector<std::string>& notes) {
  for (std::string& name : names) name = is_empty_cell(name) ? "" : name;
  const std::vector<Record>& records = dialect.records;
  if (names.size() >= dialect.width) return;
  const auto longer = std::find_if(records.begin() + first, records.end(),
                                   [&](const Record& record) { return used_width(record) > names.size(); });
  if (longer == records.end()) return;
  if (names.size() + 1 != dialect.width || !starts_with_row_names(head, records, first)) {
    throw InputError(fmt::format(
        "line {} names {} but line {} has {}. Use {} if it is a title, set {} to the number of the line that "
        "has the names, or set {}.",
        header.line, counted(names.size(), "column"), longer->line, counted(used_width(*longer), "cell"),
        mention(Setting::header, "no"), mention(Setting::header), mention(Setting::delimiter)));
  }
  names.insert(names.begin(), "");
  notes.push_back(
      fmt::format("Line {} has one name too few, so the first column was read as row names.", header.line));
}

}  // namespace

HeaderChoice HeaderChoice::parse(const std::string& text) {
  if (text.empty()) return {guess};
  if (text == "yes") return {yes};
  if (text == "no") return {no};
  const double line = to_number(text).value_or(0);
  if (line >= 1 && line < 1e15 && line == std::floor(line)) return {at_line, static_cast<uint64_t>(line)};
  throw InputError(fmt::format("{} cannot be {}. Give yes, no, or the header's line number, from 1.",
                               mention(Setting::header), quote(text)));
}

Layout find_layout(std::string_view head, const Dialect& dialect, const CellReader& reader,
                   HeaderChoice choice, std::vector<std::string>& notes) {
  const std::vector<Record>& records = dialect.records;
  const TopRecords top(dialect, reader);
  Layout layout;
  if (choice.kind == HeaderChoice::at_line) {
    size_t begin = 0;
    for (uint64_t line = 1; line < choice.line; ++line) begin = head.find('\n', begin) + 1;
    Record header = records[0];
    if (header.line != choice.line) {  // a comment, or blank
      const std::string_view line = first_line(head.substr(begin));
      header = {.cells = uncommented_names(line, dialect.syntax),
                .line = choice.line,
                .begin = begin,
                .end = begin + line.size() + 1};
    }
    layout = {header.cells, true, header.end};
    fit_names(head, dialect, header, records[0].line == choice.line ? 1 : 0, layout.names, notes);
    return layout;
  }

  constexpr size_t kMostTitles = 8;
  for (size_t r = 0; choice.kind != HeaderChoice::no && r < std::min(records.size(), kMostTitles); ++r) {
    const std::optional<Layout> orange = find_orange_layout(head, dialect, records[r].begin);
    if (!orange) continue;
    notes.push_back(fmt::format("Read lines {} to {} as Orange's names, types and roles of the columns{}.",
                                records[r].line, records[r].line + 2,
                                r > 0 ? ", and skipped those above" : ""));
    return *orange;
  }
  if (choice.kind == HeaderChoice::guess) layout.announced_rows = announced_rows(top, dialect);
  if (layout.announced_rows) {
    notes.push_back(
        fmt::format("Skipped line {}, {}, which counts the rows.", records[0].line, shown(head, records[0])));
    layout.names.resize(dialect.width);
    layout.data_begin = records[0].end;
    return layout;
  }

  size_t first = 0;  // the first record that is not a title
  const auto is_title = [&](size_t r) {
    return top.is_title(r) ||
           (choice.kind == HeaderChoice::no && records[r].cells.size() != dialect.width && top.is_heading(r));
  };
  while (first + 1 < records.size() && is_title(first)) ++first;
  std::optional<size_t> header;
  if (choice.kind == HeaderChoice::yes) header = top.best_heading().value_or(first);
  if (choice.kind == HeaderChoice::guess) header = guess_header(head, top, dialect, first, notes);
  if (choice.kind == HeaderChoice::guess && !header) refuse_lone_decimal_commas(dialect, first);
  first = header.value_or(first);
  if (first > 0) {
    notes.push_back(fmt::format("Skipped {} above the table, starting with {}.", counted(first, "title line"),
                                shown(head, records[0])));
  }
  const std::string_view preamble = without_blank_tail(head.substr(0, records[first].begin), dialect.syntax);
  if (!header) {
    if (choice.kind == HeaderChoice::guess) layout.names = commented_names(preamble, dialect);
    layout.has_header = !layout.names.empty();
    layout.names.resize(dialect.width);
    layout.data_begin = first == 0 ? 0 : records[first - 1].end;
  } else {
    layout = {records[first].cells, true, records[first].end};
    size_t data = first + 1;
    if (top.is_units(data)) {
      notes.push_back(fmt::format("Skipped line {}, {}, as a row of units.", records[data].line,
                                  shown(head, records[data])));
      layout.data_begin = records[data++].end;
    }
    fit_names(head, dialect, records[first], data, layout.names, notes);
  }
  // The comments that are not dropped here are counted with the rows.
  const std::vector<std::string> above = split(head.substr(0, layout.data_begin), '\n');
  const auto comments = std::count_if(
      above.begin(), above.end(), [&](const std::string& line) { return is_comment(line, dialect.syntax); });
  if (comments > 0)
    notes.push_back(fmt::format("Skipped {} above the table.", counted(comments, "comment line")));
  if (!header && layout.has_header) layout.data_begin = preamble.size();
  return layout;
}

}  // namespace kstep::formats
