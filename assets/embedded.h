// The files that are built into the programs: samples, shaders and fonts.
#pragma once

#include <string_view>

namespace kstep {

// The bytes of "samples/iris.csv", "shaders/stroke.vert" or "fonts/text". A wrong name is a bug.
std::string_view embedded(std::string_view name);

}  // namespace kstep
