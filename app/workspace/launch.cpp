// What a window, or a rendering, starts with.
#include "app/workspace/launch.h"

#include <fmt/core.h>

#include "app/workspace/actions.h"
#include "app/workspace/archive.h"
#include "app/workspace/autosave.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {

std::vector<std::string> Launch::to_arguments() const {
  std::vector<std::string> words = words_of(recipe);
  words.insert(words.end(), {"--script", script_path, "--theme", theme, "--size", size, "--data", data_path});
  return words;
}

Launch Launch::from_arguments(const std::vector<std::string>& arguments) {
  Launch launch;
  const bool has_data = arguments.size() % 2 == 1;
  if (has_data) launch.recipe.source.location = arguments[0];
  std::vector<std::string> options;
  for (size_t i = has_data ? 1 : 0; i < arguments.size(); i += 2) {
    if (arguments[i] == "--script") {
      launch.script_path = arguments[i + 1];
    } else if (arguments[i] == "--theme") {
      launch.theme = arguments[i + 1];
    } else if (arguments[i] == "--size") {
      launch.size = arguments[i + 1];
    } else if (arguments[i] == "--data") {
      launch.data_path = arguments[i + 1];
    } else {
      options.insert(options.end(), {arguments[i], arguments[i + 1]});
    }
  }
  apply_options(launch.recipe, options);
  return launch;
}

Script Launch::script(const std::string& usual_theme, const Script& setup) const {
  const std::string& theme_name = theme.empty() ? usual_theme : theme;
  parse_choice("--theme", theme_name, kThemeNames);
  const std::vector<std::string> words = words_of(recipe);
  Command open = words[0].empty() ? sample_command("sample:faithful") : Command{"open", words[0]};
  open.insert(open.end(), words.begin() + 1, words.end());
  if (!data_path.empty()) {
    if (!is_archive_path(words[0]))
      throw InputError(
          "--data is for a workspace whose data has moved. Name a .kstep file, or leave it out.");
    open.insert(open.end(), {"--data", data_path});
  }
  Script lines = script_path.empty() ? Script() : read_script(script_path);
  lines.insert(lines.begin(), setup.begin(), setup.end());
  if (!theme.empty()) lines.push_front({{"theme", theme}});
  lines.insert(lines.begin(), {{{"theme", theme_name}}, {open}});
  return lines;
}

std::string Launch::autosave_folder() const { return script_path.empty() ? Autosave::usual_folder() : ""; }

std::optional<Size> Launch::parsed_size() const {
  if (size.empty()) return std::nullopt;
  const std::vector<std::string> sides = split(lower_case(size), 'x');
  if (sides.size() != 2)
    throw InputError(
        fmt::format("--size must be a width and a height, as in 1920x1080, not {}.", quote(size)));
  return Size{static_cast<int>(parse_count("the width", sides[0], 160, 16384)),
              static_cast<int>(parse_count("the height", sides[1], 120, 16384))};
}

}  // namespace kstep
