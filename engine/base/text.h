// Small conversions between text and values. None depends on the locale.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kstep {

// Takes a long text a piece at a time, so that the whole is never held in memory.
using TextSink = std::function<void(std::string_view piece)>;

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& items, std::string_view separator);
// "1, 4 and 7". A long list ends as in "and 12 others".
std::string listed(const std::vector<std::string>& items);
std::string listed(const std::vector<size_t>& numbers);
// Whether this byte of UTF-8 belongs to a character that an earlier byte began.
inline bool is_continuation_byte(char byte) { return (byte & 0xC0) == 0x80; }
size_t characters(std::string_view utf8);  // the number of code points
// Removes the first code point from a text, and returns it.
std::string_view take_character(std::string_view& utf8);
// As much of the text's start as fits into `most_bytes`, in whole characters.
std::string_view whole_characters(std::string_view utf8, size_t most_bytes);
// The first characters of a longer text, and an ellipsis: `most` in all.
std::string abridged(std::string_view utf8, size_t most);
inline char lower_letter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
std::string lower_case(std::string_view text);
// Gives a message a capital, so that it can stand as a sentence. One that starts with "k" or "kstep" is kept.
std::string capitalised(std::string message);

// Empty unless the whole text is one finite number.
std::optional<double> to_number(std::string_view text);

// These throw an InputError that names `what`, the text and the range. A count may be written as 1e8.
double parse_number(std::string_view what, std::string_view text, double least, double most);
uint64_t parse_count(std::string_view what, std::string_view text, uint64_t least, uint64_t most);
size_t parse_choice(std::string_view what, std::string_view text, const std::vector<std::string>& choices);

// A user's text for a message: in quotes, shortened, and with control characters made visible.
std::string quote(std::string_view text);
std::string printable(std::string_view text);  // the same without the quotes

std::string grouped(uint64_t count);                         // "1,234,567"
std::string counted(uint64_t count, std::string_view noun);  // "1 row", "2,000 rows"
std::string in_bytes(uint64_t bytes);                        // "1.5 GB"
std::string rounded(double value, int digits);               // "8,901.77", "0.0312", "1.2e+20"

// The shortest text that reads back as the same double: "0.001", "1e-6".
std::string shortest(double value);

// Prints just enough decimals to show a difference of `resolution`. Numbers that are printed with one
// resolution therefore line up in a column.
std::string to_resolution(double value, double resolution);

// Row `row` of a d × d matrix, with every digit of each number. `matrix` holds all d² values or just the d on
// the diagonal.
std::string matrix_row_text(std::span<const double> matrix, size_t d, size_t row, std::string_view separator);
// `count` copies of `text`.
std::string repeated(std::string_view text, size_t count);

}  // namespace kstep
