// What a cell of text means: a number in one of its spellings, a missing value, or text.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kstep::formats {

enum class Decimal {
  point,
  comma,
  unknown,  // as `point`, but "1,234" is text, because it could be either
};

enum class CellKind { number, missing, text };

struct Cell {
  CellKind kind;
  double value;  // NaN unless it is a number
};

// The whole text as a number, with or without thousands separators. It may be infinite or NaN.
std::optional<double> read_number(std::string_view text, Decimal decimal);

// Whether a text that is no number was probably meant as one: "6o", "(1.5)", "12,5".
bool resembles_number(std::string_view text);

class CellReader {
 public:
  CellReader(Decimal decimal, std::vector<std::string> missing);

  Cell read(std::string_view text) const;

  // Reads a plain number from the front of [begin, end) and returns where it ends, or null if there is none.
  // The value is NaN if it stands for "missing".
  const char* read_plain(const char* begin, const char* end, double& value) const;

  // Whether the user named this very text as missing.
  bool is_named_missing(std::string_view text) const {
    return std::find(missing_.begin(), missing_.end(), text) != missing_.end();
  }
  Decimal decimal() const { return decimal_; }

 private:
  double unless_missing(double value) const;

  Decimal decimal_;
  std::vector<std::string> missing_;
  std::vector<double> sentinels_;
};

}  // namespace kstep::formats
