// A list of commands to carry out in turn, each once the one before has had its whole effect.
#pragma once

#include <deque>

#include "app/workspace/command.h"

namespace kstep {

struct ScriptLine {
  Command command;
  std::string place;  // "'tour.txt', line 3", for messages; empty for a command of the program's own
};

using Script = std::deque<ScriptLine>;

// Checks every line's command and number of arguments, so that a slip is reported before anything runs.
Script read_script(const std::string& path);

}  // namespace kstep
