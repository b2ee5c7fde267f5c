// The one table behind the menus, the keys and the list of keys.
#pragma once

#include <functional>

#include "app/commands/command.h"

namespace kstep {

class Workspace;

struct Action {
  std::string menu;
  std::string label;              // empty for a separator
  std::vector<std::string> keys;  // as Qt spells them: "Space", "PgDown", "F", "?", "Shift+B"
  Command command;
  std::function<bool(const Workspace&)> checked;  // for a switch
};

const std::vector<Action>& actions();
// In the order of a menu bar.
inline const std::vector<std::string> kMenus = {"Edit",   "Run",  "Model", "Paint",   "Rows",
                                                "Points", "View", "Chart", "Lessons", "Help"};

// For a host that has no dialogs: opening the samples, and saving or exporting under an automatic name.
std::vector<Action> data_actions();
std::vector<Action> file_actions(const Workspace& workspace);

// Null if the key does nothing.
const Action* action_for_key(std::string_view key);

// What a clicker means by a key, where that differs from the key's action: in a lesson, B and the full stop
// black the screen out, and then any key brings it back.
std::optional<Command> clicker_command(std::string_view key, const View& view);

// Opens a sample or a generator with the settings that show it best.
cmd::Open open_sample(const std::string& location);

}  // namespace kstep
