// Splits a line into words and joins them again, with the quoting of a shell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kstep {

using Words = std::vector<std::string>;

// Splits at blanks, except within single or double quotes. Nothing is expanded. A word that starts with #
// begins a comment.
Words split_words(std::string_view line);

// The result reads back the same through `split_words`, and through a POSIX shell.
std::string join_words(const Words& words);

}  // namespace kstep
