// Writes a vector picture as a PDF of one page, through Cairo.
#pragma once

#include "app/scene/drawing/drawing.h"

namespace kstep {

// The sheet must have a printed size. The text can be selected, and its fonts are embedded.
std::string pdf_document(const Drawing& drawing, const Sheet& sheet);

}  // namespace kstep
