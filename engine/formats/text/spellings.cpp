// How the cells of a text file were written.
#include "engine/formats/text/spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "engine/formats/encoding.h"

namespace kstep::formats {

namespace {

constexpr int kMostPower = 160;  // beyond any exponent of two digits, with its decimals

double power_of_ten(int exponent) {
  static const auto powers = [] {
    std::array<double, 2 * kMostPower + 1> all{};
    for (int i = -kMostPower; i <= kMostPower; ++i) all[i + kMostPower] = std::pow(10.0, i);
    return all;
  }();
  return powers[exponent + kMostPower];
}

// Whether the exponent is the one that `number_text` will write: a sign and two digits, after a mantissa from
// 1 to 10. A mantissa just under 10 is refused, since its value may have been rounded up to the next power.
bool has_usual_exponent(const Mantissa& mantissa, const char* end, double value) {
  if (end - mantissa.end != 4) return false;
  const std::string_view exponent(mantissa.end + 1, end);
  if (exponent[0] >= '0' || exponent == "-00" || mantissa.whole != 1) return false;
  if (value == 0) return exponent == "+00";
  const std::string_view digits(mantissa.begin, mantissa.end);
  return digits[0] != '0' && !(digits[0] == '9' && digits.size() > 6 && digits.substr(2, 5) == "99999");
}

// Scaling the value gives the digits to within four parts in 1e16. That settles 15 digits, and leaves 19
// digits less than half of the tail's modulus away, so the nearest number with the same tail is the one.
uint64_t digits_of(double size, int power, uint16_t tail) {
  constexpr int kModulus = Spelling::kTailModulus;
  const auto digits = static_cast<uint64_t>(std::nearbyint(size * power_of_ten(power)));
  if (tail == 0) return digits;
  const int gap = tail - 1 - static_cast<int>(digits % kModulus);
  return digits + ((gap + kModulus + kModulus / 2) % kModulus - kModulus / 2);
}

std::string number_text(double value, Spelling spelling, char decimal_mark) {
  const double size = std::abs(value);
  const bool has_exponent = spelling.style != Spelling::fixed;
  const int exponent = has_exponent && size > 0 ? static_cast<int>(std::floor(std::log10(size) + 1e-9)) : 0;
  uint64_t digits = digits_of(size, spelling.decimals - exponent, spelling.tail);
  std::array<char, 64> buffer;
  char* const end = buffer.data() + buffer.size();
  char* begin = end;
  for (int place = 0; place <= spelling.decimals || digits > 0; ++place, digits /= 10) {
    if (place > 0 && place == spelling.decimals) *--begin = decimal_mark;
    *--begin = static_cast<char>('0' + digits % 10);
  }
  if (std::signbit(value)) *--begin = '-';
  std::string text(begin, end);
  if (has_exponent)
    text += fmt::format("{}{:+03}", spelling.style == Spelling::capital ? 'E' : 'e', exponent);
  return text;
}

}  // namespace

Spelling long_spelling(const Mantissa& mantissa, const char* end, double value) {
  if (!mantissa.is_plain() || mantissa.decimals > Spelling::kMostDecimals) return {};
  Spelling spelling{Spelling::fixed, static_cast<uint8_t>(mantissa.decimals)};
  const ptrdiff_t length = mantissa.whole + mantissa.decimals;
  if (end != mantissa.end) {
    if (length > 19 || !has_usual_exponent(mantissa, end, value)) return {};
    spelling.style = *mantissa.end == 'E' ? Spelling::capital : Spelling::exponent;
  } else if (length > 19 && std::abs(value) * power_of_ten(spelling.decimals) > 9e18) {
    return {};  // the length alone would also count the zeros in 0.001
  }
  if (length > 15) spelling.tail = static_cast<uint16_t>(mantissa.digits % Spelling::kTailModulus + 1);
  return spelling;
}

void Spellings::keep(size_t cell, std::string_view text) {
  verbatim_ += text;
  verbatim_cells_.push_back(cell);
  verbatim_ends_.push_back(static_cast<uint32_t>(verbatim_.size()));
}

void Spellings::finish(size_t rows) {
  forms_.resize(rows * width_);
  if (rows > 1 && std::memcmp(&forms_[width_], forms_.data(), forms_.size() - width_) == 0)
    forms_.resize(width_);
  if (!tails_.empty()) tails_.resize(rows * width_);
  forms_.shrink_to_fit();
  tails_.shrink_to_fit();
  verbatim_cells_.shrink_to_fit();
  verbatim_ends_.shrink_to_fit();
  verbatim_.shrink_to_fit();
}

Spelling Spellings::at(size_t row, size_t column) const {
  const size_t cell = row * width_ + column;
  const auto form = static_cast<uint8_t>(forms_[forms_.size() == width_ ? column : cell]);
  return {static_cast<Spelling::Style>(form >> kStyleShift),
          static_cast<uint8_t>(form & Spelling::kMostDecimals), tails_.empty() ? uint16_t{0} : tails_[cell]};
}

std::string Spellings::text(size_t row, size_t column, double value, char decimal_mark) const {
  const Spelling spelling = at(row, column);
  if (spelling.style == Spelling::empty) return {};
  if (spelling.style != Spelling::verbatim) return number_text(value, spelling, decimal_mark);
  const size_t i = std::ranges::lower_bound(verbatim_cells_, row * width_ + column) - verbatim_cells_.begin();
  const size_t begin = i == 0 ? 0 : verbatim_ends_[i - 1];
  return as_utf8(std::string_view(verbatim_).substr(begin, verbatim_ends_[i] - begin));
}

size_t Spellings::bytes() const {
  return forms_.size() + tails_.size() * sizeof(uint16_t) + verbatim_.size() +
         verbatim_cells_.size() * (sizeof(uint64_t) + sizeof(uint32_t));
}

}  // namespace kstep::formats
