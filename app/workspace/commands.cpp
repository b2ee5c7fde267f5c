// The table of commands as a whole, and the kinds of argument that its parts share.
#include "app/workspace/commands.h"

#include <fmt/format.h>

#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {

const std::vector<CommandSpec>& command_specs() {
  static const std::vector<CommandSpec> specs = [] {
    std::vector<CommandSpec> all;
    for (const std::vector<CommandSpec>& part : {file_commands(), run_commands(), edit_commands(),
                                                 paint_commands(), view_commands(), teaching_commands()}) {
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }();
  return specs;
}

const CommandSpec& find_command(const Command& command) {
  std::vector<std::string> names;
  for (const CommandSpec& spec : command_specs()) names.push_back(spec.name);
  const CommandSpec& spec = command_specs()[parse_choice("a command", command.at(0), names)];
  require_usage(command.size() - 1 >= spec.least_arguments && command.size() - 1 <= spec.most_arguments,
                command);
  return spec;
}

void require_usage(bool suits, const Command& command) {
  if (suits) return;
  const CommandSpec& spec = *std::ranges::find(command_specs(), command[0], &CommandSpec::name);
  throw InputError(fmt::format("{} has the wrong number of arguments. Write: {}", spec.name,
                               trim(spec.name + " " + spec.usage)));
}

bool switched(const Command& command, size_t at, bool now) {
  const size_t choice =
      command.size() > at ? parse_choice("a switch", command[at], {"off", "on", "toggle"}) : 1;
  return choice == 2 ? !now : choice == 1;
}

double coordinate_on(const Axis& axis, const std::string& text) {
  return (parse_number("a coordinate", text, -INFINITY, INFINITY) - axis.origin) / axis.step;
}

size_t cluster_in(const Command& command, size_t at, const Workspace& workspace) {
  std::optional<size_t> id = workspace.view().selected;
  if (command.size() > at && command[at] != "selected") id = parse_count("a cluster", command[at], 0, kMaxId);
  if (!id) throw InputError("no cluster is selected. Click a centroid, or press N, first.");
  const Model& model = *workspace.player().step()->model;
  if (const std::optional<size_t> c = model.index_of(*id)) return *c;
  throw InputError(fmt::format("there is no cluster {} at this step. The first is {} and the last {}.", *id,
                               model.id(0), model.id(model.k() - 1)));
}

}  // namespace kstep
