// Lets a message name a setting without knowing how the reader sets it.
#include "engine/base/setting.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr char kBegin = '\x02';
constexpr char kEnd = '\x03';

// In the order of Setting.
constexpr std::array<std::string_view, static_cast<size_t>(Setting::data) + 1> kNames = {
    "columns",  "exclude",   "truth",    "where",       "transform",  "scale", "unit-rows",  "missing",
    "variable", "delimiter", "decimal",  "header",      "k",          "model", "covariance", "init",
    "seed",     "restarts",  "max-iter", "kmeans-iter", "circles",    "stop",  "empty",      "reg",
    "refine",   "precision", "backend",  "threads",     "block-size", "data"};

std::string name_of(Setting setting) { return std::string(kNames.at(static_cast<size_t>(setting))); }

}  // namespace

std::string column_list(const std::vector<std::string>& names) {
  std::vector<std::string> escaped;
  for (const std::string& name : names) {
    std::string& text = escaped.emplace_back();
    for (const char c : name) text.append(c == ',' || c == '\\' ? "\\" : "").push_back(c);
  }
  return join(escaped, ",");
}

std::string mention(Setting setting, std::string_view value) {
  return fmt::format("{}{}={}{}", kBegin, name_of(setting), value, kEnd);
}

std::string word_mentions(std::string_view message, const SettingWording& wording) {
  std::string worded;
  for (;;) {
    const size_t begin = message.find(kBegin);
    const size_t end = message.find(kEnd, begin);
    if (end == std::string_view::npos) return worded.append(message);
    const std::string_view inside = message.substr(begin + 1, end - begin - 1);
    const size_t equals = inside.find('=');
    const auto* name = std::ranges::find(kNames, inside.substr(0, equals));
    worded.append(message.substr(0, begin));
    if (name == kNames.end() || equals == std::string_view::npos) {
      worded.append(inside);
    } else {
      worded.append(wording(static_cast<Setting>(name - kNames.begin()), inside.substr(equals + 1)));
    }
    message.remove_prefix(end + 1);
  }
}

std::string flag_of(Setting setting) {
  return fmt::format("{}{}", setting == Setting::k ? "-" : "--", name_of(setting));
}

std::string as_flags(std::string_view message) {
  return word_mentions(message, [](Setting setting, std::string_view value) {
    return value.empty() ? flag_of(setting) : flag_of(setting) + ' ' + std::string(value);
  });
}

}  // namespace kstep
