// The column beside the plot, for all that stays on screen and would otherwise cover the data: a lesson's
// page, the formulas, the selected cluster, the pinned point, the legends and the charts.
#pragma once

#include <span>

#include "app/canvas/frame/charts.h"
#include "app/canvas/frame/layout.h"
#include "app/canvas/gui/pen.h"

namespace kstep {

// Its width with its margin, or 0 if nothing needs it. Neither stepping nor selecting a cluster changes it,
// so the plot stays where it is during a run and during a drag.
float side_column_width(const Pen& pen, const Rect& whole, const CanvasStyle& style,
                        const Workspace& workspace);

// Returns whether it had room for the selected cluster's tools.
bool draw_side_column(const Pen& pen, const Layout& layout, const CanvasStyle& style,
                      const Workspace& workspace, std::span<const ChartedRun> charted, bool with_controls);

}  // namespace kstep
