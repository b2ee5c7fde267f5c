// Cutting text into records, which are lines unless a quoted cell holds a line end, and records into cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/base/text.h"

namespace kstep::formats {

constexpr char kSpaces = ' ';        // as a delimiter: any run of spaces and tabs
constexpr char kNoDelimiter = '\n';  // one column

struct Syntax {
  char delimiter = ',';
  bool arff =
      false;  // single quotes count too, and a backslash escapes, and % may start a comment after the cells
  size_t labelled_width = 0;  // a row's width if the first column is text, which may start with '#'; else 0
  bool merges_tabs = false;   // a run of tabs is one delimiter
};

// Reads the cells of the record at the front of a text whose lines all end in '\n'.
class RecordCursor {
 public:
  RecordCursor(std::string_view text, Syntax syntax)
      : at_(text.data()), end_(text.data() + text.size()), syntax_(syntax) {
    skip_blanks();
  }

  bool done() const { return done_; }
  // Where the next cell starts; once done, where the next record does.
  const char* position() const { return at_; }
  // A quote was not closed, or was closed on a later line in the middle of a cell.
  bool broken() const { return broken_; }

  // The next cell, trimmed and unquoted. Valid until the next call.
  std::string_view next() { return trim(next_as_written()); }
  // The same, but with any blanks that stand inside its quotes.
  std::string_view next_as_written();

  // Moves past the next cell if it ends at `cell_end`: the fast path for a caller that has parsed it in
  // place.
  bool pass(const char* cell_end) {
    const char c = *cell_end;
    if (c != syntax_.delimiter && c != '\n') return false;
    if (c == kSpaces && syntax_.arff) return false;  // a comment may follow
    at_ = cell_end;
    leave_cell();
    return true;
  }

 private:
  bool is_padding(char c) const {
    return c == ' ' || (c == '\t' && (syntax_.delimiter != '\t' || syntax_.merges_tabs));
  }
  bool ends_cell(char c) const {
    return c == syntax_.delimiter || c == '\n' || (c == '\t' && syntax_.delimiter == kSpaces);
  }
  // In ARFF. A % with no blank beside it, as in 50%, is taken as a part of its cell.
  bool starts_comment(const char* p) const {
    return syntax_.arff && *p == '%' && (is_padding(p[1]) || (p > at_ && is_padding(p[-1])));
  }
  void skip_blanks() {
    while (is_padding(*at_)) ++at_;
  }
  void leave_cell() {
    const bool merges = syntax_.delimiter == kSpaces || syntax_.merges_tabs;
    if (merges) skip_blanks();
    done_ = *at_ == '\n';
    if (done_ || !merges) ++at_;
    if (!done_) skip_blanks();
  }
  bool read_quoted();

  const char* at_;
  const char* end_;
  Syntax syntax_;
  bool done_ = false;
  bool broken_ = false;
  std::string unquoted_;
};

// The text up to its first line end.
inline std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

// Whether the line is a remark, such as "# by hand" or "#1,2", and not a row, such as "#N/A,2" or
// "#FF0000,2". Among labelled rows of two cells, "#1,2" is a row too.
bool is_comment(std::string_view line, Syntax syntax);

// Whether the cell is empty, or holds only the stray separators that a spreadsheet leaves when it saves in
// another dialect.
inline bool is_empty_cell(std::string_view cell) {
  return cell.find_first_not_of(",;") == std::string_view::npos;
}

// Whether the line holds nothing but spaces, separators and pairs of quotes.
bool is_blank(std::string_view line, Syntax syntax);

// The cells of one line, which need not have a line end.
std::vector<std::string> split_line(std::string_view line, Syntax syntax);

// The length of the whole records at the front of `text`, which must end in '\n'.
size_t whole_records(std::string_view text, Syntax syntax);

}  // namespace kstep::formats
