// Orange's header for delimited text: a line of names, a line of types and a line of roles.
#pragma once

#include <optional>
#include <string_view>

#include "engine/formats/text/layout.h"

namespace kstep::formats {

// Empty unless such a header starts at the offset `begin`.
std::optional<Layout> find_orange_layout(std::string_view head, const Dialect& dialect, size_t begin);

}  // namespace kstep::formats
