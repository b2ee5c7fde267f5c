// Cutting text into records, and records into cells.
#include "engine/formats/text/records.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/formats/text/cells.h"

namespace kstep::formats {

// Reads a quoted cell into `unquoted_`. Returns false, with the cursor unmoved, if the quotes are only a part
// of the cell's text, as in `"Bob" Smith`. Between blanks, a quote that its line does not close is text too.
bool RecordCursor::read_quoted() {
  const char mark = *at_;
  unquoted_.clear();
  const char* p = at_ + 1;
  for (; p < end_; ++p) {
    if (*p == mark && p[1] != mark) break;
    if (*p == '\n' && syntax_.delimiter == kSpaces) return false;
    if (*p == mark || (*p == '\\' && syntax_.arff && p[1] != '\n')) ++p;
    unquoted_ += *p;
  }
  if (p == end_) {
    broken_ = true;
    at_ = end_ - 1;
    return true;
  }
  ++p;
  while (!ends_cell(*p) && is_padding(*p)) ++p;
  if (ends_cell(*p) || (syntax_.arff && *p == '%')) {
    at_ = p;
    return true;
  }
  broken_ = broken_ || unquoted_.find('\n') != std::string::npos;
  return false;
}

std::string_view RecordCursor::next_as_written() {
  std::string_view cell;
  if ((*at_ == '"' || (*at_ == '\'' && syntax_.arff)) && read_quoted()) {
    cell = unquoted_;
  } else {
    const char* begin = at_;
    while (!ends_cell(*at_) && !starts_comment(at_)) ++at_;
    cell = trim({begin, at_});
  }
  if (syntax_.arff) {
    const char* after = std::find_if_not(at_, end_, [&](char c) { return is_padding(c); });
    if (*after == '%') at_ = std::find(after, end_, '\n');
  }
  leave_cell();
  return cell;
}

bool is_comment(std::string_view line, Syntax syntax) {
  if (line.empty() || line[0] > '`' || (line[0] >= '0' && line[0] <= '9')) return false;
  line = trim(line);
  if (syntax.arff) return line.starts_with('%');
  const bool is_sign = line.starts_with('#') || line.starts_with('%');
  if (!is_sign && !line.starts_with("```") && !line.starts_with("//")) return false;
  const std::vector<std::string> cells = split_line(line, syntax);
  const size_t numbers = std::count_if(cells.begin() + 1, cells.end(), is_number_by_either_mark);
  const bool fits = cells.size() == syntax.labelled_width;
  // Among word vectors, any sign may be a word.
  if (syntax.delimiter == kSpaces && fits && numbers + 1 == cells.size()) return false;
  if (!is_sign) return true;
  if (cells[0] == "#N/A" ||
      (cells[0].ends_with('!') && cells[0].size() > 4 && line[1] >= 'A' && line[1] <= 'Z')) {
    return false;  // a spreadsheet's error
  }
  if (line.size() < 2 || line[1] == ' ' || syntax.delimiter == kSpaces) return true;
  if (cells[0].empty()) return false;  // the sign is the delimiter
  if (is_number_by_either_mark(cells[0].substr(1))) return !fits;
  return numbers == 0 || (cells[0].size() < 2 && !fits);
}

bool is_blank(std::string_view line, Syntax syntax) {
  const auto is_filler = [&](char c) {
    return c == syntax.delimiter || c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"';
  };
  return std::all_of(line.begin(), line.end(), is_filler) &&
         std::count(line.begin(), line.end(), '"') % 2 == 0;
}

std::vector<std::string> split_line(std::string_view line, Syntax syntax) {
  const std::string text = std::string(line) + '\n';
  std::vector<std::string> cells;
  for (RecordCursor cursor(text, syntax); !cursor.done();) cells.emplace_back(cursor.next());
  return cells;
}

size_t whole_records(std::string_view text, Syntax syntax) {
  size_t at = 0;
  while (true) {
    const size_t mark = syntax.arff ? text.find_first_of("\"'", at) : text.find('"', at);
    if (mark == std::string_view::npos) return text.size();
    at = text.rfind('\n', mark) + 1;
    const std::string_view line = first_line(text.substr(at));
    if (is_comment(line, syntax)) {
      at += line.size() + 1;
      continue;
    }
    RecordCursor cursor(text.substr(at), syntax);
    while (!cursor.done()) cursor.next();
    const size_t end = cursor.position() - text.data();
    if (cursor.broken() && end == text.size()) return at;
    at = end;
  }
}

}  // namespace kstep::formats
