// Text and bytes as they must be written in SVG and HTML.
#pragma once

#include <string>
#include <string_view>

namespace kstep {

// For an element's content, and not for an attribute. A character that XML cannot hold, such as a line's end,
// becomes U+FFFD.
std::string escaped(std::string_view text);

std::string base64(std::string_view bytes);

}  // namespace kstep
