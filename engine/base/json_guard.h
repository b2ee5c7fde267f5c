// Guards the JSON parser against text that would exhaust the stack or the memory.
#pragma once

#include <string_view>

namespace kstep {

// Whether `json` nests so deeply that copying its parsed form would overflow the stack. Throws a MachineError
// if the parsed form would not fit in memory.
bool nests_too_deeply(std::string_view json);

}  // namespace kstep
