// The cells of the CSV files that kstep writes.
#include "engine/results/csv.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/formats/text/cells.h"

namespace kstep {
namespace {

// Whether the text after a sign is a number, with either decimal mark, any grouping, an exponent or a %.
bool is_unsigned_number(std::string_view text) {
  while (text.ends_with(' ') || text.ends_with('%')) text.remove_suffix(1);
  const auto end = std::ranges::find_if(text, [](char c) { return !is_digit(c) && c != '.' && c != ','; });
  if (std::none_of(text.begin(), end, is_digit)) return false;
  if (end == text.end()) return true;
  if (*end != 'e' && *end != 'E') return false;
  std::string_view exponent(end + 1, text.end());
  if (exponent.starts_with('+') || exponent.starts_with('-')) exponent.remove_prefix(1);
  return !exponent.empty() && std::ranges::all_of(exponent, is_digit);
}

// Whether a spreadsheet would run the text: it starts with =, +, -, @, a tab or a return, and is no number.
bool starts_like_formula(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (text.empty()) return false;
  if (text[0] == '+' || text[0] == '-') {
    // A dash for a missing value, and numbers such as -Inf or -1.5D+01, must read back as they were.
    const bool is_dashes = text.find_first_not_of('-') == std::string_view::npos;
    return !is_dashes && !is_unsigned_number(text.substr(1)) &&
           !formats::read_number(text, formats::Decimal::point);
  }
  return text[0] == '=' || text[0] == '@' || text[0] == '\t' || text[0] == '\r';
}

void append_quoted(std::string& out, std::string_view text) {
  out += starts_like_formula(text) ? "\"'" : "\"";
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace

void append_cell(std::string& out, std::string_view text, char delimiter) {
  // A spreadsheet may also split at a semicolon or a tab, and then run what follows.
  const auto needs_quotes = [delimiter](char c) {
    return c == delimiter || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
  };
  if (starts_like_formula(text) || std::ranges::any_of(text, needs_quotes)) return append_quoted(out, text);
  out += text;
}

void append_name(std::string& out, std::string_view name, char delimiter) {
  if (name.find_first_of(",|#%") != std::string_view::npos) return append_quoted(out, name);
  append_cell(out, name, delimiter);
}

}  // namespace kstep
