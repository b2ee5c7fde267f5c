// The table of commands. docs/scripting.md describes them.
#pragma once

#include <functional>

#include "app/workspace/command.h"

namespace kstep {

class Workspace;

enum class Scope {
  anywhere,
  view,  // needs data to be open
  run,   // the same, and waits for a load that is under way
};

struct CommandSpec {
  std::string name;
  std::string usage;  // the arguments
  size_t least_arguments;
  size_t most_arguments;
  Scope scope;
  std::function<void(Workspace&, const Command&)> run;
};

const std::vector<CommandSpec>& command_specs();

// Throws unless the name is known and the number of arguments suits it.
const CommandSpec& find_command(const Command& command);

}  // namespace kstep
