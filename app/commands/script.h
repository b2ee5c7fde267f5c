// A list of commands to carry out in turn, each once the one before has had its whole effect.
#pragma once

#include <deque>
#include <functional>

#include "app/commands/command.h"

namespace kstep {

struct ScriptLine {
  Command command;
  std::string place;  // "'tour.txt', line 3", for messages; empty for a command of the program's own
};

using Script = std::deque<ScriptLine>;

// Calls `read` with each line of a file's text, and its place. An InputError that it throws is given the
// place too.
void for_each_line(const std::string& text, const std::string& path,
                   const std::function<void(std::string_view, const std::string&)>& read);

// Parses every line, so that a mistake is reported before anything runs.
Script read_script(const std::string& path);

}  // namespace kstep
