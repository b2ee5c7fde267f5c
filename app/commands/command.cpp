// What each command needs before it can be carried out.
#include "app/commands/command.h"

namespace kstep {

Needs needs_of(const Command& command) {
  const auto stated = []<typename T>(const T&) {
    if constexpr (requires { T::kNeeds; }) {
      return T::kNeeds;
    } else {
      return Needs::run;
    }
  };
  return std::visit([&](const auto& group) { return std::visit(stated, group); }, command);
}

}  // namespace kstep
