// The table of commands. docs/scripting.md describes them.
#pragma once

#include <functional>

#include "app/commands/command.h"

namespace kstep {

class Workspace;
struct Axis;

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

// The parts of the table, a file each.
std::vector<CommandSpec> file_commands();
std::vector<CommandSpec> run_commands();
std::vector<CommandSpec> edit_commands();
std::vector<CommandSpec> paint_commands();
std::vector<CommandSpec> view_commands();
std::vector<CommandSpec> teaching_commands();

// For the commands themselves. Each throws an InputError that says what is wrong.
void require_usage(bool suits, const Command& command);
// "on", "off" or "toggle"; on if the argument is left out.
bool switched(const Command& command, size_t at, bool now);
// From the axis's own units into the plane's.
double coordinate_on(const Axis& axis, const std::string& text);
// The index, in the present step, of a cluster that is given by its id, as "selected", or not at all.
size_t cluster_in(const Command& command, size_t at, const Workspace& workspace);

}  // namespace kstep
