// Small conversions between text and values.
#include "engine/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/base/errors.h"

namespace kstep {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlank) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
  }
  return parts;
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  return fmt::format("{}", fmt::join(items, separator));
}

size_t characters(std::string_view utf8) {
  return utf8.size() - static_cast<size_t>(std::ranges::count_if(utf8, is_continuation_byte));
}

std::string_view take_character(std::string_view& utf8) {
  size_t bytes = 1;
  while (bytes < utf8.size() && is_continuation_byte(utf8[bytes])) ++bytes;
  const std::string_view character = utf8.substr(0, bytes);
  utf8.remove_prefix(character.size());
  return character;
}

std::string_view whole_characters(std::string_view utf8, size_t most_bytes) {
  size_t length = std::min(utf8.size(), most_bytes);
  while (length < utf8.size() && length > 0 && is_continuation_byte(utf8[length])) --length;
  return utf8.substr(0, length);
}

std::string abridged(std::string_view utf8, size_t most) {
  if (characters(utf8) <= most) return std::string(utf8);
  std::string kept;
  for (size_t count = 1; count < most; ++count) kept += take_character(utf8);
  return kept + "…";
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_letter(c);
  return lower;
}

std::string capitalised(std::string message) {
  const bool is_word =
      message.starts_with("a ") || (message.size() > 1 && message[0] >= 'a' && message[0] <= 'z' &&
                                    message[1] >= 'a' && !message.starts_with("kstep"));
  if (is_word) message[0] = static_cast<char>(message[0] - 'a' + 'A');
  return message;
}

std::optional<double> to_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

double parse_number(std::string_view what, std::string_view text, double least, double most) {
  const std::optional<double> value = to_number(text);
  if (value && *value >= least && *value <= most) return *value;
  std::string range;
  if (std::isfinite(least)) range = fmt::format(" of at least {:g}", least);
  if (std::isfinite(most)) range = fmt::format(" from {:g} to {:g}", least, most);
  throw InputError(fmt::format("{} must be a number{}, not {}.", what, range, quote(text)));
}

uint64_t parse_count(std::string_view what, std::string_view text, uint64_t least, uint64_t most) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  bool whole = error == std::errc() && end == text.data() + text.size();
  if (const std::optional<double> value = to_number(text); !whole && value) {
    whole = *value >= 0 && *value < 0x1p63 && *value == std::floor(*value);
    count = whole ? static_cast<uint64_t>(*value) : 0;
  }
  if (whole && count >= least && count <= most) return count;
  throw InputError(
      fmt::format("{} must be a whole number from {} to {}, not {}.", what, least, most, quote(text)));
}

size_t parse_choice(std::string_view what, std::string_view text, const std::vector<std::string>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), text);
  if (found != choices.end()) return static_cast<size_t>(found - choices.begin());
  throw InputError(fmt::format("{} cannot be {}. Choose from: {}.", what, quote(text), join(choices, ", ")));
}

std::string quote(std::string_view text) { return "'" + printable(text) + "'"; }

std::string printable(std::string_view text) {
  const std::string_view start = whole_characters(text, 200);
  std::string shown;
  for (const char c : start) {
    const auto byte = static_cast<unsigned char>(c);
    shown += byte < 0x20 || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown + (start.size() < text.size() ? "…" : "");
}

namespace {

std::string with_commas(std::string number) {
  const size_t first = number.starts_with('-') ? 1 : 0;
  for (size_t at = std::min(number.find('.'), number.size()); at > first + 3; at -= 3)
    number.insert(at - 3, 1, ',');
  return number;
}

}  // namespace

std::string listed(const std::vector<std::string>& items) {
  constexpr size_t kMostListed = 6;
  if (items.size() < 2) return join(items, "");
  const size_t leading = std::min(items.size(), kMostListed) - 1;
  return join({items.begin(), items.begin() + static_cast<ptrdiff_t>(leading)}, ", ") + " and " +
         (items.size() > kMostListed ? grouped(items.size() - leading) + " others" : items.back());
}

std::string listed(const std::vector<size_t>& numbers) {
  std::vector<std::string> items(numbers.size());
  std::ranges::transform(numbers, items.begin(), [](size_t number) { return std::to_string(number); });
  return listed(items);
}

std::string grouped(uint64_t count) { return with_commas(std::to_string(count)); }

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string in_bytes(uint64_t bytes) {
  auto amount = static_cast<double>(bytes);
  if (amount < 1000) return counted(bytes, "byte");
  const char* prefix = "kMGTPE";
  for (amount /= 1000; amount >= 999.5; amount /= 1000) ++prefix;
  return fmt::format("{:.3g} {}B", amount, *prefix);
}

std::string rounded(double value, int digits) {
  return value == 0 ? "0" : to_resolution(value, std::abs(value) / std::pow(10, digits - 1));
}

std::string shortest(double value) {
  std::string text = fmt::format("{}", value);
  if (const size_t zero = text.find("e-0"); zero != std::string::npos) text.erase(zero + 2, 1);
  return text;
}

std::string to_resolution(double value, double resolution) {
  const auto power_of = [](double x) { return static_cast<int>(std::floor(std::log10(x) + 1e-9)); };
  if (!std::isfinite(value) || !(resolution > 0)) return fmt::format("{}", value);
  const int last = power_of(resolution);
  if (std::abs(value) < 0.5 * std::pow(10, last)) value = 0;  // and not -0
  if (last >= -9 && last < 9 && std::abs(value) < 1e15)
    return with_commas(fmt::format("{:.{}f}", value, std::max(0, -last)));
  return value == 0 ? "0"
                    : fmt::format("{:.{}g}", value, std::clamp(power_of(std::abs(value)) - last + 1, 1, 17));
}

std::string matrix_row_text(std::span<const double> matrix, size_t d, size_t row,
                            std::string_view separator) {
  if (matrix.size() == d * d) return fmt::format("{}", fmt::join(matrix.subspan(row * d, d), separator));
  const std::string between(separator);
  return fmt::format("{}{}{}", repeated("0" + between, row), matrix[row],
                     repeated(between + "0", d - 1 - row));
}

std::string repeated(std::string_view text, size_t count) {
  const size_t length = text.size() * count;
  std::string copies(count == 0 ? "" : text);
  copies.reserve(length);
  while (copies.size() < length) copies.append(copies, 0, length - copies.size());  // doubles each time
  return copies;
}

}  // namespace kstep
