// Draws a Chart or a HeatMap on the canvas.
#pragma once

#include "app/canvas/gui/pen.h"
#include "app/scene/chart/heat_map.h"

namespace kstep {

// A chart that takes the place of the plot has larger type and thicker lines.
enum class ChartSize { usual, large };

void draw_chart(const Pen& pen, const Chart& chart, const Rect& area, ChartSize size);
void draw_heat_map(const Pen& pen, HeatMap map, const Rect& area, ChartSize size);

}  // namespace kstep
