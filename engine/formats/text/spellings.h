// How the cells of a text file were written, kept in far less memory than their text would take.
//
// Most numbers can be written again from their value and their number of decimals. Only the cells that
// cannot, such as "007" or "N/A", keep their text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kstep::formats {

// What is needed beside a cell's value to write its text again.
struct Spelling {
  enum Style : uint8_t {
    fixed,     // "-12.50"
    exponent,  // "1.25e-03", as C's printf writes it
    capital,   // "1.25E-03"
    empty,     // ""
    coded,     // the cell's value stands for a text that is stored with the column
    verbatim,  // none of these, so the text itself is kept
  };
  static constexpr uint16_t kTailModulus = 10000;
  static constexpr int kMostDecimals = 31;

  Style style = verbatim;
  uint8_t decimals = 0;
  // A double settles only 15 digits. For a number of up to 19, this is one more than its last four. Else 0.
  uint16_t tail = 0;
};

// The digits at the front of a number, up to any exponent.
struct Mantissa {
  const char* begin;  // after the sign
  const char* end;
  uint64_t digits;  // without the decimal mark; it wraps round after 19
  ptrdiff_t whole;  // how many stand before the mark
  ptrdiff_t decimals;

  // False for "007", ".5" and "5.".
  bool is_plain() const { return (whole == 1 || (whole > 1 && *begin != '0')) && end[-1] >= '0'; }
};

// The spelling of a number that has more than 15 digits or an exponent, and whose text ends at `end`.
Spelling long_spelling(const Mantissa& mantissa, const char* end, double value);

// The spellings of consecutive rows.
class Spellings {
 public:
  Spellings() = default;
  Spellings(size_t most_rows, size_t width) : width_(width), forms_(most_rows * width, Form{}) {}

  // Cells count row by row, and must be set in that order.
  void set(size_t cell, Spelling spelling, std::string_view text) {
    forms_[cell] = static_cast<Form>(spelling.style << kStyleShift | spelling.decimals);
    if (spelling.style == Spelling::verbatim) keep(cell, text);
    if (spelling.tail == 0) return;
    if (tails_.empty()) tails_.resize(forms_.size());
    tails_[cell] = spelling.tail;
  }
  // Call it after the last cell. It frees what is not needed.
  void finish(size_t rows);

  bool is_coded(size_t row, size_t column) const { return at(row, column).style == Spelling::coded; }
  // The text of a cell that is not coded, in UTF-8.
  std::string text(size_t row, size_t column, double value, char decimal_mark) const;
  size_t bytes() const;

 private:
  // A style and a number of decimals. It is no plain byte, because the compiler must assume that storing one
  // of those changes any variable of the parser.
  enum class Form : uint8_t {};
  static constexpr int kStyleShift = 5;

  Spelling at(size_t row, size_t column) const;
  void keep(size_t cell, std::string_view text);

  size_t width_ = 0;
  std::vector<Form> forms_;      // of each cell, or of one row only if all rows are alike
  std::vector<uint16_t> tails_;  // empty if no cell has one
  std::vector<uint64_t> verbatim_cells_;
  std::vector<uint32_t> verbatim_ends_;  // offsets in `verbatim_`
  std::string verbatim_;
};

}  // namespace kstep::formats
