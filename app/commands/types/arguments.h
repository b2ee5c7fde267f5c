// What the commands of all groups are made of.
#pragma once

#include <array>
#include <optional>
#include <variant>

namespace kstep {

// What a command needs before it can be carried out. A command states it as `kNeeds`, and needs `run` if it
// does not.
enum class Needs {
  nothing,
  data,     // some data is open; while other data loads, the command acts on what is shown
  options,  // the command changes the options, so it can take the place of a load of other options
  run,      // the command acts on the run, so it waits until a load that is under way has made that run
};

namespace cmd {

enum class Switch { off, on, toggle };
using Place = std::array<double, 2>;      // along the x and y axes, in the units of their ticks
using ClusterId = std::optional<size_t>;  // empty for the selected cluster
enum class Direction { next, previous };
using RunChoice = std::variant<size_t, Direction>;  // a run's number, or a neighbour of the open run

inline bool is_on(Switch change, bool now) { return change == Switch::toggle ? !now : change == Switch::on; }

}  // namespace cmd
}  // namespace kstep
