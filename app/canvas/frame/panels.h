// The panels of a printed figure: their places, their shared axes, their letters and their captions.
#pragma once

#include "app/canvas/frame/layout.h"
#include "app/canvas/gui/pen.h"

namespace kstep {

// The layout of the style's panel, from that of the whole figure.
Layout panel_layout(Layout figure, const CanvasStyle& style);

// The pane as `draw_axes` must see it, so that only the panels at the left and at the bottom have ticks.
Pane with_shared_axes(Pane pane, const GridCell& cell);

// Draws "(a)", if the cell has a letter. Returns where the text after it may begin.
float draw_panel_letter(const Pen& pen, Vec2 at, const GridCell& cell);
void draw_panel_caption(const Pen& pen, const Rect& area, const CanvasStyle& style,
                        const Workspace& workspace);

}  // namespace kstep
