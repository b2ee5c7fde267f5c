// Makes the text, the images and the fonts of a web page small.
#pragma once

#include "app/render/image.h"

namespace kstep {

// In zlib's format, which a browser calls "deflate".
std::string deflated(std::string_view bytes);

// An image that is much wider than `shown_px` loses rows and columns. One of up to 256 colours keeps them
// exactly, and any other is compressed as a photograph.
std::string webp_of(const Image& image, double shown_px);

// An embedded font, with only ASCII and the characters of `text`. It has no kerning, as on the canvas.
std::string font_subset(const std::string& font_file, std::string_view text);

}  // namespace kstep
