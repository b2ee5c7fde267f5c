// The cells of the CSV files that kstep writes.
#pragma once

#include <charconv>
#include <string>

namespace kstep {

// Appends the text, in quotes if a reader could otherwise split it. One that starts like a formula gets an
// apostrophe first, which keeps it text.
void append_cell(std::string& out, std::string_view text, char delimiter = ',');

// The same for a column's name. It is also quoted where it could be taken for a comment, or suggest another
// delimiter.
void append_name(std::string& out, std::string_view name, char delimiter = ',');

// Appends the shortest text that reads back as the same number.
template <typename T>
void append_number(std::string& out, T value) {
  char digits[32];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
}

}  // namespace kstep
