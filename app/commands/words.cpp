// Splits a line into words and joins them again.
#include "app/commands/words.h"

#include <algorithm>

#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {

Words split_words(std::string_view line) {
  Words words;
  bool in_word = false;
  char open_quote = 0;
  for (const char c : line) {
    if (open_quote != 0) {
      if (c != open_quote) words.back() += c;
      if (c == open_quote) open_quote = 0;
    } else if (c == ' ' || c == '\t' || c == '\r') {
      in_word = false;
    } else if (c == '#' && !in_word) {
      break;
    } else {
      if (!in_word) words.emplace_back();
      in_word = true;
      open_quote = c == '\'' || c == '"' ? c : '\0';
      if (open_quote == 0) words.back() += c;
    }
  }
  if (open_quote != 0) throw InputError("a quote is opened and not closed. Add the closing one.");
  return words;
}

std::string join_words(const Words& words) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("+-_.,:=/").find(c) != std::string_view::npos;
  };
  Words quoted = words;
  for (std::string& word : quoted) {
    if (word.empty() || !std::all_of(word.begin(), word.end(), is_plain)) {
      word = "'" + join(split(word, '\''), R"('"'"')") + "'";
    }
  }
  return join(quoted, " ");
}

}  // namespace kstep
