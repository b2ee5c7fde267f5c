// Draws a Chart on the canvas, and so into its PNG and SVG exports too.
#pragma once

#include "app/canvas/gui/pen.h"
#include "app/scene/chart/chart.h"

namespace kstep {

// It draws no background, and expects `area` to lie on a panel.
void draw_chart(const Pen& pen, const Chart& chart, const Rect& area);

}  // namespace kstep
