// An object of a C library, with the function that frees it.
#pragma once

#include <memory>

namespace kstep {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

}  // namespace kstep
