// Turns the text form of a command into its value. docs/scripting.md describes the syntax.
#pragma once

#include "app/commands/command.h"
#include "app/commands/words.h"

namespace kstep {

// `words` holds the name, and then the arguments. Throws an InputError for all that is wrong whatever the
// workspace holds: an unknown name, too few or too many arguments, or a value that is out of range.
Command parse_command(const Words& words);

std::vector<std::string> command_names();

}  // namespace kstep
