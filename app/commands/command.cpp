// The text form of commands.
#include "app/commands/command.h"

#include <algorithm>

#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {

Command parse_command(std::string_view line) {
  Command words;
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

std::string command_text(const Command& command) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("+-_.,:=/").find(c) != std::string_view::npos;
  };
  std::vector<std::string> words = command;
  for (std::string& word : words) {
    if (word.empty() || !std::all_of(word.begin(), word.end(), is_plain)) {
      word = "'" + join(split(word, '\''), R"('"'"')") + "'";
    }
  }
  return join(words, " ");
}

}  // namespace kstep
