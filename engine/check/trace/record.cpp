// Parses and writes one record of a trace. It has its own JSON parser, because the library refuses NaN and
// does not say how many digits a number had.
#include "engine/check/trace/record.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep::check {
namespace {

constexpr size_t kMostDepth = 64;

// A field in which no number has this many digits may be short because its numbers are round, like 6.5.
constexpr int kLeastTellingDigits = 4;
constexpr int kUsualPrintedDigits = 6;
constexpr int kFloat32Digits = 9;

struct EndOfLine {};

PrintedDigits digits_of(std::string_view number, double value) {
  if (!std::isfinite(value)) return {};
  const std::string_view mantissa = number.substr(0, number.find_first_of("eE"));
  if (value == 0) {
    const size_t point = mantissa == number ? number.find('.') : std::string_view::npos;
    if (point == std::string_view::npos) return {};
    return {.decimals = static_cast<int>(number.size() - point - 1)};
  }
  const std::string_view figures = mantissa.substr(mantissa.find_first_of("123456789"));
  const auto significant = static_cast<int>(figures.size() - std::ranges::count(figures, '.'));
  const bool fits_float32 = static_cast<float>(value) == value;
  if (fits_float32 && significant > kFloat32Digits) {
    // A float32 that was rounded to 1.17 is printed by Python as 1.1699999570846558.
    const std::string shortest_text = fmt::format("{}", static_cast<float>(value));
    if (shortest_text.size() <= kUsualPrintedDigits + 1) return digits_of(shortest_text, value);
  }
  const auto leading_power = static_cast<int>(std::floor(std::log10(std::abs(value))));
  return {.significant = significant,
          .decimals = significant - 1 - leading_power,
          .fit_float32 = fits_float32,
          .whole = value == std::floor(value)};
}

class Parser {
 public:
  explicit Parser(std::string_view line) : rest_(line) {}

  RecordFields record() {
    RecordFields fields;
    expect('{', "a record, such as {\"means\": [[0], [2]]}");
    for (bool more = !accept('}'); more; more = continues('}')) {
      field_.clear();
      field_ = text("a field's name in double quotes");
      expect(':', "a colon");
      read_field(fields);
    }
    field_.clear();
    if (!trim(rest_).empty()) refuse("the end of the line, since each record has its own");
    return fields;
  }

 private:
  void read_field(RecordFields& fields) {
    const std::pair<std::string_view, std::optional<NumberArray>*> known[] = {
        {"means", &fields.means},   {"weights", &fields.weights}, {"covariances", &fields.covariances},
        {"labels", &fields.labels}, {"sizes", &fields.sizes},     {"objective", &fields.objective}};
    const auto* found = std::ranges::find_if(known, [&](const auto& entry) { return entry.first == field_; });
    if (found == std::end(known) || (peek() == 'n' && rest_.starts_with("null"))) return skip_value(0);
    if (found->second->has_value() || (field_ == "labels" && !fields.labels_file.empty())) {
      throw InputError(fmt::format("{} is given twice. Write it once.", quote(field_)));
    }
    if (field_ == "labels" && peek() == '"') {
      fields.labels_file = text("a file's name");
      if (fields.labels_file.empty()) refuse("the name of a .npy file");
      return;
    }
    counts_digits_ = field_ != "labels";
    rank_.reset();
    read_array(found->second->emplace(), 0);
  }

  void read_array(NumberArray& array, size_t depth) {
    const bool is_list = peek() == '[';
    if (!is_list && !rank_) rank_ = depth;
    if (depth > kMostDepth || (rank_ && is_list != (depth < *rank_))) refuse(is_list ? "a number" : "a list");
    if (!is_list) return read_number(array);
    rest_.remove_prefix(1);
    size_t length = 0;
    for (bool more = !accept(']'); more; more = continues(']'), ++length) read_array(array, depth + 1);
    if (length == 0) throw InputError(fmt::format("{} has an empty list. Fill it in.", quote(field_)));
    if (array.shape.size() <= depth) array.shape.resize(depth + 1);
    if (array.shape[depth] == 0) array.shape[depth] = length;
    if (array.shape[depth] != length) {
      throw InputError(fmt::format("{} has a list of {} after one of {}. Give them all one length.",
                                   quote(field_), length, array.shape[depth]));
    }
  }

  // Some JSON writers put what is not finite in quotes, and some write null for it.
  void read_number(NumberArray& array) {
    const std::string_view start = rest_;
    const bool quoted = accept('"');
    std::string_view number = word();
    if (number.starts_with('+')) number.remove_prefix(1);
    if (number == "null") number = "nan";
    double value = 0;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
    if (error == std::errc::result_out_of_range) {
      const bool is_tiny = lower_case(number).find("e-") != std::string::npos;
      value = is_tiny ? 0 : (number.starts_with('-') ? -HUGE_VAL : HUGE_VAL);
    }
    if (number.empty() || end != number.end() || (quoted && (std::isfinite(value) || !accept('"')))) {
      rest_ = start;
      refuse("a number");
    }
    array.values.push_back(value);
    if (counts_digits_) array.digits.merge(digits_of(number, value));
  }

  void skip_value(size_t depth) {
    if (depth > kMostDepth) refuse("less nesting");
    if (peek() == '"') {
      text("text");
    } else if (accept('[')) {
      for (bool more = !accept(']'); more; more = continues(']')) skip_value(depth + 1);
    } else if (accept('{')) {
      for (bool more = !accept('}'); more; more = continues('}')) {
        text("a field's name in double quotes");
        expect(':', "a colon");
        skip_value(depth + 1);
      }
    } else if (word().empty()) {
      refuse("a value");
    }
  }

  std::string_view word() {
    const auto* end = std::ranges::find_if(
        rest_, [](char c) { return c == ',' || c == ']' || c == '}' || c == '"' || c == ' ' || c == '\t'; });
    if (end == rest_.end()) throw EndOfLine();
    const std::string_view found(rest_.begin(), end);
    rest_.remove_prefix(found.size());
    return found;
  }

  std::string text(std::string_view what) {
    expect('"', what);
    std::string value;
    for (char c = take(); c != '"'; c = take()) {
      if (c != '\\') {
        value += c;
      } else if (const char escaped = take(); escaped == 'u') {
        value += escaped_character();
      } else {
        value += escaped;
      }
    }
    return value;
  }

  unsigned code_unit() {
    const char hex[] = {take(), take(), take(), take()};
    unsigned code = 0;
    if (std::from_chars(hex, hex + 4, code, 16).ptr != hex + 4) refuse("four hexadecimal digits after \\u");
    return code;
  }

  // Decodes the escape after \u into UTF-8. Python writes accented names that way, and uses a pair of escapes
  // for a character past U+FFFF.
  std::string escaped_character() {
    unsigned code = code_unit();
    if (code >= 0xD800 && code < 0xDC00 && rest_.starts_with("\\u")) {
      rest_.remove_prefix(2);
      code = 0x10000 + ((code & 0x3FF) << 10) + (code_unit() & 0x3FF);
    }
    const auto byte = [&](unsigned mark, int shift) {
      return static_cast<char>(mark | (code >> shift & 63));
    };
    if (code < 0x80) return {static_cast<char>(code)};
    if (code < 0x800) return {byte(0xC0, 6), byte(0x80, 0)};
    if (code < 0x10000) return {byte(0xE0, 12), byte(0x80, 6), byte(0x80, 0)};
    return {byte(0xF0, 18), byte(0x80, 12), byte(0x80, 6), byte(0x80, 0)};
  }

  char take() {
    if (rest_.empty()) throw EndOfLine();
    const char c = rest_[0];
    rest_.remove_prefix(1);
    return c;
  }

  char peek() {
    while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\t')) rest_.remove_prefix(1);
    if (rest_.empty()) throw EndOfLine();
    return rest_[0];
  }

  bool accept(char c) { return peek() == c && take() == c; }

  void expect(char c, std::string_view what) {
    if (!accept(c)) refuse(what);
  }

  // Call it after an item, to learn whether another follows. A comma may follow the last one, as a loop over
  // printf leaves it.
  bool continues(char closing) {
    if (accept(',')) return !accept(closing);
    expect(closing, closing == ']' ? "a comma or ]" : "a comma or }");
    return false;
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    throw InputError(fmt::format("{}found {} in place of {}. Correct the program that writes the trace.",
                                 field_.empty() ? "" : "in " + quote(field_) + ", ",
                                 quote(whole_characters(rest_, 24)), expected));
  }

  std::string_view rest_;
  std::string field_;
  std::optional<size_t> rank_;  // the depth at which this field's numbers lie
  bool counts_digits_ = true;
};

}  // namespace

void PrintedDigits::merge(const PrintedDigits& other) {
  significant = std::max(significant, other.significant);
  decimals = std::max(decimals, other.decimals);
  fit_float32 = fit_float32 && other.fit_float32;
  whole = whole && other.whole;
}

PrintedDigits PrintedDigits::or_those_of(const PrintedDigits& means) const {
  if (is_rounded || significant >= kLeastTellingDigits) return *this;
  PrintedDigits both = *this;
  both.merge(means);
  both.significant = std::min(both.significant, kUsualPrintedDigits);
  return both;
}

// The program may print with %g, which keeps a number of significant digits, or with %f, which keeps a number
// of decimals. This allows for the coarser of the two.
double PrintedDigits::uncertainty(double value) const {
  if (!std::isfinite(value)) return 0;
  const bool is_round = !is_rounded && whole && (significant < kLeastTellingDigits || decimals > 0);
  const int least = is_round ? kUsualPrintedDigits : is_rounded ? 1 : kLeastTellingDigits - 1;
  const double last_significant = std::floor(std::log10(std::abs(value))) + 1 - std::max(significant, least);
  // Zeros alone, with no point, say nothing of the decimals.
  const bool shows_decimals = !is_round && (significant > 0 || decimals > 0);
  const double last = shows_decimals ? std::max<double>(last_significant, -decimals) : last_significant;
  return 0.5 * std::pow(10, last) + std::abs(value) * (is_float32() ? 0x1p-24 : 0x1p-52);
}

void RecordDigits::merge(const RecordDigits& other) {
  means.merge(other.means);
  weights.merge(other.weights);
  covariances.merge(other.covariances);
  objective.merge(other.objective);
}

std::optional<RecordFields> parse_line(std::string_view line) {
  try {
    return Parser(line).record();
  } catch (const EndOfLine&) {
    return std::nullopt;
  }
}

void write_line(const TraceRecord& record, const TextSink& sink) {
  const Model& model = record.model;
  const auto write_list = [&](size_t count, const auto& write_item) {
    sink("[");
    for (size_t i = 0; i < count; ++i) {
      if (i > 0) sink(", ");
      write_item(i);
    }
    sink("]");
  };
  sink("{\"means\": ");
  write_list(model.k(), [&](size_t c) { sink(fmt::format("[{}]", fmt::join(model.mean(c), ", "))); });
  if (model.is_mixture()) {
    sink(fmt::format(", \"weights\": [{}], \"covariances\": ", fmt::join(model.weights, ", ")));
    write_list(model.k(), [&](size_t c) {
      write_list(model.d, [&](size_t row) {
        sink('[' + matrix_row_text(model.covariance(c), model.d, row, ", ") + ']');
      });
    });
  }
  if (!record.sizes.empty()) sink(fmt::format(", \"sizes\": [{}]", fmt::join(record.sizes, ", ")));
  if (record.objective) sink(fmt::format(", \"objective\": {}", *record.objective));
  if (!record.labels.empty()) sink(fmt::format(", \"labels\": [{}]", fmt::join(record.labels, ",")));
  sink("}\n");
}

std::string line_of(const TraceRecord& record) {
  std::string line;
  write_line(record, [&](std::string_view piece) { line += piece; });
  return line;
}

}  // namespace kstep::check
