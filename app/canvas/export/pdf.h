// Writes a vector picture as a PDF of one page, through Cairo.
#pragma once

#include "app/scene/svg.h"

namespace kstep {

// The sheet must have a printed size. The text can be selected, and its fonts are embedded.
std::string pdf_document(const Svg& svg, const Sheet& sheet);

// The name of the embedded file that has this face.
inline const char* font_file_of(const Svg::Type& type) {
  return type.monospaced ? "fonts/numbers" : type.strong ? "fonts/strong" : "fonts/text";
}

}  // namespace kstep
