// Small conversions between text and values. None depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kstep {

std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& items, std::string_view separator);
size_t characters(std::string_view utf8);
std::string lower_case(std::string_view text);
std::string capitalised(std::string message);  // to stand as a sentence; "k is 5" stays as it is

// The whole text as a finite number.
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

std::string shortest(double value);  // "0.001", "1e-6": reads back the same

// With the decimals that show a difference of `resolution`, so that a column of such numbers lines up.
std::string to_resolution(double value, double resolution);

}  // namespace kstep
