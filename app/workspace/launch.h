// What a window, or a rendering, starts with.
#pragma once

#include <optional>

#include "app/commands/options.h"
#include "app/commands/script.h"
#include "app/commands/words.h"
#include "app/workspace/workspace.h"

namespace kstep {

struct Launch {
  FitOptions options;  // with no data, a sample
  std::string script_path;
  std::string theme;
  std::string size;
  std::string monitor;  // for the presenter
  std::string trace_path;
  std::string watch;          // the arguments of the command `watch`, joined
  std::string page;           // of a lesson
  std::string copy;           // the value of --copy; any text opens a workspace as a copy that has no file
  std::string data_path;      // for a workspace whose data has moved
  std::string command_pipes;  // the value of --commands

  // kstep checks the command line and hands it to a window's program in this form.
  std::vector<std::string> to_arguments() const;
  static Launch from_arguments(const std::vector<std::string>& arguments);

  // Sets the theme, opens the data, gives `setup`, and goes on with the script file if there is one. A
  // workspace brings its own theme, unless one was asked for.
  Script script(ThemeKind usual_theme, const Script& setup = {}) const;
  // Starts the workspace's autosaves, and guards the script from being overwritten. A host with no window
  // writes no autosaves, but its script can open one.
  void configure(Workspace& workspace, bool windowless = false) const;
  std::optional<Size> parsed_size() const;
};

// The command that a flag of the command line stands for. Its errors name the flag.
ScriptLine flag_as_command(const std::string& flag, const Words& words);

}  // namespace kstep
