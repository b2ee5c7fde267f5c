// Breaks text with emphasis and mathematics into lines, and draws it on the canvas.
#pragma once

#include "app/canvas/gui/pen.h"
#include "app/view/rich_text.h"

namespace kstep {

// With a `wrap_px` of 0, only a newline ends a line. An empty line has half the height.
Vec2 measure_rich_text(const Pen& pen, Font font, const RichText& text, float wrap_px = 0);
void draw_rich_text(const Pen& pen, Font font, Vec2 top_left, Colour colour, const RichText& text,
                    float wrap_px = 0);

}  // namespace kstep
