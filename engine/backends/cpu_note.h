// The note which says why the CPU computes although there is a GPU. The windows announce it.
#pragma once

#include <string_view>

namespace kstep {

constexpr std::string_view kCpuNoteStart = "the CPU takes over, because ";

}  // namespace kstep
