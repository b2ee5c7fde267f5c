// The charts that the canvas shows: beside the plot, or alone in an export.
#pragma once

#include <span>

#include "app/scene/camera.h"
#include "app/scene/chart/chart.h"
#include "app/workspace/workspace.h"

namespace kstep {

class Pen;

// A run whose objective is to be charted up to a position.
struct ChartedRun {
  const Run* run = nullptr;
  size_t position = 0;
};

// One for each run if `kind` is the objective, and otherwise those of the workspace's sweep.
std::vector<Chart> charts_of(ChartKind kind, const Workspace& workspace, std::span<const ChartedRun> charted,
                             const Theme& theme);

// In panels that stand on the bottom of `room`. Those at the end of the list are left out if they do not fit.
void draw_docked_charts(const Pen& pen, const Rect& room, std::span<const Chart> charts);

// Side by side or, if `area` is taller than it is wide, one above another.
void draw_charts_filling(const Pen& pen, const Rect& area, std::span<const Chart> charts);

}  // namespace kstep
