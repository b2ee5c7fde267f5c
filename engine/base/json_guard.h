// What must be known of JSON before a library is let loose on it.
#pragma once

#include <string_view>

namespace kstep {

// Whether it nests so deeply that copying it would overflow the stack. Throws a MachineError if its values
// would not fit in memory.
bool nests_too_deeply(std::string_view json);

}  // namespace kstep
