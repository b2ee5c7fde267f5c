// What a cell of text means: a number in one of its spellings, a missing value, or text.
#include "engine/formats/text/cells.h"

#include <fast_float/fast_float.h>

#include <cmath>
#include <utility>

#include "engine/base/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/encoding.h"

namespace kstep::formats {

namespace {

const char* parse(const char* begin, const char* end, Decimal decimal, double& value) {
  const fast_float::parse_options options(fast_float::chars_format::general,
                                          decimal == Decimal::comma ? ',' : '.');
  const auto [stop, error] = fast_float::from_chars_advanced(begin, end, value, options);
  return error == std::errc::invalid_argument ? nullptr : stop;
}

std::optional<double> parse_whole(std::string_view text, Decimal decimal) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  if (text.empty() || parse(text.data(), end, decimal, value) != end) return std::nullopt;
  return value;
}

// Replaces typographic dashes, spaces, quotes and digits with their ASCII forms.
std::string with_ascii_signs(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 0x80; }))
    return std::string(text);
  constexpr std::pair<std::string_view, std::string_view> kSigns[] = {
      {"\u2212", "-"}, {"\u2013", "-"}, {"\u2014", "-"}, {"\u00A0", " "},   {"\u202F", " "}, {"\u2009", " "},
      {"\u2019", "'"}, {"\u200B", ""},  {"\uFEFF", ""},  {"\u2026", "..."}, {"\uFF0E", "."}, {"\uFF0D", "-"}};
  std::string plain = as_utf8(text);
  for (const auto& [sign, key] : kSigns) {
    for (size_t at = 0; (at = plain.find(sign, at)) != std::string::npos;)
      plain.replace(at, sign.size(), key);
  }
  // The full-width digits of East Asian keyboards, U+FF10 to U+FF19, differ only in their last byte.
  for (size_t at = 0; (at = plain.find("\xEF\xBC", at)) != std::string::npos; ++at) {
    const int digit = static_cast<unsigned char>(plain[at + 2]) - 0x90;
    if (digit >= 0 && digit <= 9) plain.replace(at, 3, 1, static_cast<char>('0' + digit));
  }
  return std::string(trim(plain));
}

// Removes thousands separators, if they are alike and stand where they should: 1,234,567 or India's
// 12,34,567.
void ungroup(std::string& text, Decimal decimal) {
  const size_t first = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const auto digits_end = [&](size_t from) {
    return std::min(text.find_first_not_of("0123456789", from), text.size());
  };
  size_t at = digits_end(first);
  const char mark = text[at];
  if (mark != ' ' && mark != '\'' && mark != (decimal == Decimal::comma ? '.' : ',')) return;
  if (at == first || at > first + 3 || text[first] == '0') return;
  size_t groups = 0;
  size_t length = 3;
  for (; text[at] == mark; at += length + 1, ++groups) {
    length = digits_end(at + 1) - at - 1;
    if (length != 3 && (length != 2 || mark != ',')) return;
  }
  if (length != 3 || (decimal == Decimal::unknown && mark == ',' && groups == 1 && at == text.size())) return;
  text.erase(std::remove(text.begin(), text.begin() + at, mark), text.begin() + at);
}

bool is_usual_missing(std::string_view text) {
  constexpr std::string_view kSpellings[] = {
      "na",     "n/a",    "n.a.",   "<na>",    "nat",     "null",     "none",    "nil",    "missing",
      "?",      "\\n",    "#n/a",   "#na",     "#nv",     "#num!",    "#value!", "#ref!",  "#div/0!",
      "#name?", "#null!", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan", "1.#inf",  "-1.#inf"};
  if (text.find_first_not_of("-*.,;") == std::string_view::npos) return true;
  if (text.size() > 8) return false;
  return std::find(std::begin(kSpellings), std::end(kSpellings), lower_case(text)) != std::end(kSpellings);
}

}  // namespace

std::optional<double> read_number(std::string_view text, Decimal decimal) {
  if (const std::optional<double> value = parse_whole(text, decimal)) return value;
  if (std::none_of(text.begin(), text.end(), is_digit) && text.find("\xEF\xBC") == std::string_view::npos)
    return std::nullopt;
  std::string plain = with_ascii_signs(text);
  ungroup(plain, decimal);
  // Fortran's 1.5D+03. Without the sign it would be a name, such as 3D2.
  const size_t exponent = plain.find_first_of("dD");
  if (exponent != std::string::npos && (plain[exponent + 1] == '+' || plain[exponent + 1] == '-'))
    plain[exponent] = 'e';
  return parse_whole(plain, decimal);
}

bool is_number_by_either_mark(std::string_view text) {
  return read_number(text, Decimal::point) || read_number(text, Decimal::comma);
}

bool resembles_number(std::string_view text) {
  const size_t first = text.find_first_not_of("+-.,($<> ");
  return first != std::string_view::npos && is_digit(text[first]);
}

CellReader::CellReader(Decimal decimal, std::vector<std::string> missing)
    : decimal_(decimal), decimal_mark_(decimal == Decimal::comma ? ',' : '.'), missing_(std::move(missing)) {
  for (std::string& text : missing_) {
    text = std::string(trim(text));
    std::optional<double> value = to_number(text);
    if (!value) value = read_number(text, decimal);
    if (value) sentinels_.push_back(*value);
  }
}

const char* CellReader::read_long(const char* begin, const char* end, double& value) const {
  const char* stop = parse(begin, end, decimal_, value);
  return std::isfinite(value) ? stop : nullptr;
}

Spelling CellReader::spelling_of(std::string_view text) const {
  const char* end = text.data() + text.size();
  double value = 0;
  Spelling spelling;
  return read_plain(text.data(), end, value, spelling) == end ? spelling : Spelling();
}

Cell CellReader::read(std::string_view text) const {
  if (is_named_missing(text)) return {CellKind::missing, kMissing};
  if (const std::optional<double> number = read_number(text, decimal_)) {
    if (!std::isfinite(*number) || is_sentinel(*number)) return {CellKind::missing, kMissing};
    return {CellKind::number, *number};
  }
  const bool short_enough = text.size() <= 16;
  return {short_enough && is_usual_missing(with_ascii_signs(text)) ? CellKind::missing : CellKind::text,
          kMissing};
}

}  // namespace kstep::formats
