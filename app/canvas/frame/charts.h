// The charts that the canvas shows: beside the plot, in its place, or alone in an export.
#pragma once

#include <span>

#include "app/scene/camera.h"
#include "app/scene/chart/chart.h"
#include "app/workspace/workspace.h"

namespace kstep {

class Pen;
enum class ChartSize;

// A run whose objective is to be charted up to a position.
struct ChartedRun {
  const Run* run = nullptr;
  size_t position = 0;
};

// One for each run if `kind` is the objective, and one for each score of a sweep. The profile is no Chart, so
// for that it gives only the remark which stands in its place until it is known.
std::vector<Chart> charts_of(ChartKind kind, const Workspace& workspace, std::span<const ChartedRun> charted,
                             const Theme& theme);

// In panels that stand on the bottom of `room`. Those at the end of the list are left out if they do not fit.
void draw_docked_charts(const Pen& pen, const Rect& room, const Workspace& workspace,
                        std::span<const ChartedRun> charted);

// Side by side or, if `area` is taller than it is wide, one above another.
void draw_charts_filling(const Pen& pen, const Rect& area, ChartKind kind, const Workspace& workspace,
                         std::span<const ChartedRun> charted, ChartSize size);

}  // namespace kstep
