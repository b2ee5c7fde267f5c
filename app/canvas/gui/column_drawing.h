// Draws the curves, the vertical axes and the legend of a ColumnFigure. Its bars are among the scene's fills.
#pragma once

#include "app/canvas/gui/pen.h"

namespace kstep {

// It does nothing unless the scene has such a figure.
void draw_column_curves(const Pen& pen, const Scene& scene);
// The scene must have one. A pane that shares the axes of its neighbour goes without `with_ticks`.
void draw_column_axes(const Pen& pen, const Scene& scene, bool with_ticks);

}  // namespace kstep
