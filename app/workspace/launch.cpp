// What a window, or a rendering, starts with.
#include "app/workspace/launch.h"

#include <fmt/format.h>

#include "app/lessons/lesson.h"
#include "app/workspace/actions.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr std::pair<const char*, std::string Launch::*> kFields[] = {
    {"--script", &Launch::script_path}, {"--theme", &Launch::theme},   {"--size", &Launch::size},
    {"--monitor", &Launch::monitor},    {"--page", &Launch::page},     {"--open-trace", &Launch::trace_path},
    {"--copy", &Launch::copy},          {"--data", &Launch::data_path}};

}  // namespace

std::vector<std::string> Launch::to_arguments() const {
  std::vector<std::string> words = words_of(options);
  for (const auto& [flag, field] : kFields) words.insert(words.end(), {flag, this->*field});
  return words;
}

Launch Launch::from_arguments(const std::vector<std::string>& arguments) {
  Launch launch;
  const bool has_data = arguments.size() % 2 == 1;
  if (has_data) launch.options.source.location = arguments[0];
  std::vector<std::string> words;
  for (size_t i = has_data ? 1 : 0; i < arguments.size(); i += 2) {
    const auto* own = std::ranges::find(kFields, arguments[i],
                                        [](const auto& entry) { return std::string_view(entry.first); });
    if (own != std::end(kFields)) {
      launch.*own->second = arguments[i + 1];
    } else {
      words.insert(words.end(), {arguments[i], arguments[i + 1]});
    }
  }
  apply_options(launch.options, words);
  return launch;
}

Script Launch::script(const std::string& usual_theme, const Script& setup) const {
  const std::string& theme_name = theme.empty() ? usual_theme : theme;
  parse_choice("--theme", theme_name, kThemeNames);
  const std::vector<std::string> words = words_of(options);
  const bool to_gallery = words[0] == "lesson:";
  if (!to_gallery && is_lesson(words[0]))
    read_lesson(words[0]);  // so that a slip is reported before a window opens
  Command open =
      words[0].empty() || to_gallery ? sample_command("sample:faithful") : Command{"open", words[0]};
  open.insert(open.end(), words.begin() + 1, words.end());
  if (!data_path.empty()) {
    if (!is_workspace_path(words[0]))
      throw InputError(
          "--data is for a workspace whose data has moved. Name a .kstep file, or leave it out.");
    open.insert(open.end(), {"--data", data_path});
  }
  if (!copy.empty()) open.emplace_back("--copy");
  Script lines = script_path.empty() ? Script() : read_script(script_path);
  if (!trace_path.empty()) {
    if (words[0].empty())
      throw InputError("--open-trace needs the data that the trace was made on. Name it first.");
    lines.push_front({{"trace", trace_path}});
  }
  if (to_gallery) lines.push_front({{"show", "lessons"}});
  if (!page.empty()) lines.push_front({{"page", page}, "--page"});
  lines.insert(lines.begin(), setup.begin(), setup.end());
  if (!theme.empty()) lines.push_front({{"theme", theme}});
  lines.insert(lines.begin(), {{{"theme", theme_name}}, {open}});
  return lines;
}

std::optional<Size> Launch::parsed_size() const {
  return size.empty() ? std::nullopt : std::optional(parse_size(size));
}

Size parse_size(const std::string& text) {
  const std::vector<std::string> sides = split(lower_case(text), 'x');
  if (sides.size() != 2)
    throw InputError(
        fmt::format("--size must be a width and a height, as in 1920x1080, not {}.", quote(text)));
  return Size{static_cast<int>(parse_count("the width", sides[0], 160, 16384)),
              static_cast<int>(parse_count("the height", sides[1], 120, 16384))};
}

}  // namespace kstep
