// Takes the lists of numbers out of JSON text, and parses them in parallel.
#include "engine/results/number_lists.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string_view>

#include "engine/base/memory.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

const char* after_blanks(const char* at) {
  while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r') ++at;
  return at;
}

// Whether a JSON number starts here. Unlike from_chars, JSON allows none of "01", "1.", ".5" and "inf".
bool starts_number(const char* at) {
  if (*at == '-') ++at;
  if (!is_digit(*at) || (*at == '0' && is_digit(at[1]))) return false;
  while (is_digit(*at)) ++at;
  return *at != '.' || is_digit(at[1]);
}

// The lists that start with a number, and hold no list, object or string. Each has its brackets.
std::vector<std::string_view> flat_lists(const std::string& json) {
  std::vector<std::string_view> lists;
  bool quoted = false;
  for (size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') quoted = !quoted;
    if (quoted && json[i] == '\\') ++i;
    if (quoted || json[i] != '[' || !starts_number(after_blanks(&json[i + 1]))) continue;
    const size_t end = i + 1 + std::strcspn(&json[i + 1], "[]{\"");
    if (json[end] != ']') continue;
    lists.emplace_back(&json[i], end + 1 - i);
    i = end;
  }
  return lists;
}

// Empty unless the list holds only numbers that a double can take.
std::vector<double> parse_list(std::string_view list) {
  const char* bracket = &list.back();
  std::vector<double> numbers;
  for (const char* at = list.data(); at != bracket;) {
    const char* begin = after_blanks(at + 1);
    double value = 0;
    const auto [end, error] = std::from_chars(begin, bracket, value);
    at = after_blanks(end);
    if (!starts_number(begin) || error != std::errc() || (*at != ',' && at != bracket)) return {};
    numbers.push_back(std::string_view(begin, end) == "-0" ? 0 : value);  // an integer has no negative zero
  }
  return numbers;
}

}  // namespace

NumberLists take_number_lists(const std::string& json) {
  require_memory(4 * json.size(), "reading the JSON");  // a number and its comma take two bytes at least
  const std::vector<std::string_view> texts = flat_lists(json);
  NumberLists taken{.lists = std::vector<std::vector<double>>(texts.size())};
  parallel_for(texts.size(), [&](size_t i) { taken.lists[i] = parse_list(texts[i]); });
  const char* copied = json.data();
  for (size_t i = 0; i < texts.size(); ++i) {
    if (taken.lists[i].empty()) continue;
    taken.rest.append(copied, texts[i].data());
    taken.rest += '[' + std::to_string(i) + ']';
    copied = texts[i].data() + texts[i].size();
  }
  taken.rest.append(copied, json.data() + json.size());
  return taken;
}

}  // namespace kstep
