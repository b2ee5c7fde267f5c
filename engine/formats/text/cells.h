// What a cell of text means: a number in one of its spellings, a missing value, or text.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/text/spellings.h"

namespace kstep::formats {

enum class Decimal {
  point,
  comma,
  unknown,  // as `point`, but "1,234" is text, because it could be either
};

enum class CellKind { number, missing, text };

// What the file's header says of a column.
enum class DeclaredType { nothing, number, text };

struct Cell {
  CellKind kind;
  double value;  // NaN unless it is a number
};

// The whole text as a number, with or without thousands separators. It may be infinite or NaN.
std::optional<double> read_number(std::string_view text, Decimal decimal);

bool is_number_by_either_mark(std::string_view text);

// Whether a text that does not parse as a number was probably meant as one: "6o", "(1.5)", "12,5".
bool resembles_number(std::string_view text);

class CellReader {
 public:
  CellReader(Decimal decimal, std::vector<std::string> missing);

  Cell read(std::string_view text) const;

  // Reads a plain number from the front of [begin, end), which must hold a line end. Returns where the number
  // ends, or null if there is none or it stands for "missing".
  [[gnu::always_inline]] const char* read_plain(const char* begin, const char* end, double& value,
                                                Spelling& spelling) const {
    const bool negative = *begin == '-';
    Mantissa mantissa = read_mantissa(begin + (negative ? 1 : 0));
    const ptrdiff_t length = mantissa.whole + mantissa.decimals;
    const char* stop = mantissa.end;
    if (length == 0 || length > 15 || *stop == 'e' || *stop == 'E') {
      // These calls get copies, so that the originals can stay in registers on the fast path.
      double long_value = 0;
      stop = read_long(begin, end, long_value);
      value = long_value;
      if (stop != nullptr) spelling = long_spelling(Mantissa(mantissa), stop, value);
    } else {
      value = short_value(mantissa, negative);
      spelling = {mantissa.is_plain() ? Spelling::fixed : Spelling::verbatim,
                  static_cast<uint8_t>(mantissa.decimals)};
    }
    return is_sentinel(value) ? nullptr : stop;
  }

  // The spelling of a cell that `read` takes for a number. The byte after the text must be readable.
  Spelling spelling_of(std::string_view text) const;

  // Whether the user named this very text as missing.
  bool is_named_missing(std::string_view text) const {
    return std::find(missing_.begin(), missing_.end(), text) != missing_.end();
  }
  Decimal decimal() const { return decimal_; }
  char decimal_mark() const { return decimal_mark_; }

 private:
  Mantissa read_mantissa(const char* begin) const {
    const char* p = begin;
    uint64_t digits = 0;
    const auto read_digits = [&] {
      const char* first = p;
      for (unsigned digit = 0; (digit = *p - unsigned{'0'}) < 10; ++p) digits = 10 * digits + digit;
      return p - first;
    };
    const ptrdiff_t whole = read_digits();
    // This is a branch and not a sum, so that the CPU need not wait for the byte to find the next.
    if (*p != decimal_mark()) return {begin, p, digits, whole, 0};
    ++p;
    const ptrdiff_t decimals = read_digits();
    return {begin, p, digits, whole, decimals};
  }
  // The fast path, for up to 15 digits and no exponent. Both the digits and the power of ten are then exact
  // doubles, so their quotient is correctly rounded. Inlined, and with no branch on the sign, it is much
  // quicker than a general parser.
  static double short_value(const Mantissa& mantissa, bool negative) {
    static constexpr double kPowers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                         1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const double size =
        static_cast<double>(static_cast<int64_t>(mantissa.digits)) / kPowers[mantissa.decimals];
    return std::bit_cast<double>(std::bit_cast<uint64_t>(size) | static_cast<uint64_t>(negative) << 63);
  }
  const char* read_long(const char* begin, const char* end, double& value) const;
  bool is_sentinel(double value) const {
    return !sentinels_.empty() && std::ranges::count(sentinels_, value) > 0;
  }

  Decimal decimal_;
  char decimal_mark_;
  std::vector<std::string> missing_;
  std::vector<double> sentinels_;  // those of `missing_` that are numbers, such as -999
};

}  // namespace kstep::formats
