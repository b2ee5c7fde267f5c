// What a window, or a rendering, starts with.
#include "app/workspace/launch.h"

#include <fmt/format.h>

#include "app/commands/parser.h"
#include "app/lessons/lesson.h"
#include "app/workspace/actions.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr std::pair<const char*, std::string Launch::*> kFields[] = {
    {"--script", &Launch::script_path}, {"--theme", &Launch::theme},
    {"--size", &Launch::size},          {"--monitor", &Launch::monitor},
    {"--page", &Launch::page},          {"--open-trace", &Launch::trace_path},
    {"--copy", &Launch::copy},          {"--data", &Launch::data_path},
    {"--watch", &Launch::watch},        {"--commands", &Launch::command_pipes}};

}  // namespace

std::vector<std::string> Launch::to_arguments() const {
  // Every flag is followed by a value, a switch too.
  std::vector<std::string> words = {options.source.location};
  for (const OptionValue& value : values_of(options))
    words.insert(words.end(), {flag_of(value.setting), value.text});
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
      words.push_back(arguments[i] + '=' + arguments[i + 1]);
    }
  }
  apply_options(launch.options, parse_options(words));
  return launch;
}

Script Launch::script(ThemeKind usual_theme, const Script& setup) const {
  const cmd::SetTheme set_theme{
      theme.empty() ? usual_theme : static_cast<ThemeKind>(parse_choice("--theme", theme, kThemeNames))};
  const std::string& location = options.source.location;
  const bool to_gallery = location == "lesson:";
  if (!to_gallery && is_lesson(location))
    read_lesson(location);  // so that a mistake is reported before a window opens
  if (!data_path.empty() && !is_workspace_path(location))
    throw InputError("--data is for a workspace whose data has moved. Name a .kstep file, or leave it out.");
  if (!trace_path.empty() && location.empty())
    throw InputError("--open-trace needs the data that the trace was made on. Name it first.");

  cmd::Open open = location.empty() || to_gallery ? open_sample("sample:faithful") : cmd::Open{location};
  for (OptionValue& value : values_of(options)) open.options.push_back(std::move(value));
  open.data_path = data_path;
  open.as_copy = !copy.empty();
  Script lines = {{set_theme}, {open}};
  // These can bring their own theme. After plain data, this would undo a choice that was made while it
  // loaded.
  if (!theme.empty() && (is_workspace_path(location) || is_lesson(location))) lines.push_back({set_theme});
  lines.insert(lines.end(), setup.begin(), setup.end());
  if (!page.empty()) lines.push_back(flag_as_command("--page", {"page", page}));
  if (to_gallery) lines.push_back({cmd::ShowLayer{Layer::lessons}});
  if (!trace_path.empty()) lines.push_back({cmd::OpenTrace{trace_path}});
  if (!watch.empty()) lines.push_back({parse_command(split_words("watch " + watch))});
  if (script_path.empty()) return lines;
  for (ScriptLine& line : read_script(script_path)) lines.push_back(std::move(line));
  return lines;
}

void Launch::configure(Workspace& workspace, bool windowless) const {
  // The offer to restore work would show in a script's screenshots.
  workspace.autosaver().start(
      {AutosaveFiles::usual_folder(), script_path.empty() && !windowless, windowless});
  if (!script_path.empty()) workspace.add_input_file({script_path, "script"});
}

ScriptLine flag_as_command(const std::string& flag, const Words& words) {
  try {
    return {parse_command(words), flag};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", flag, error.message()));
  }
}

std::optional<Size> Launch::parsed_size() const {
  return size.empty() ? std::nullopt : std::optional(parse_size(size));
}

}  // namespace kstep
