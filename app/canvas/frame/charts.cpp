// Chooses the charts that the canvas shows, and shares out their room.
#include "app/canvas/frame/charts.h"

#include <algorithm>

#include "app/canvas/frame/captions.h"
#include "app/canvas/gui/chart_drawing.h"
#include "app/canvas/overlay/overlay.h"
#include "app/scene/chart/bound_chart.h"
#include "app/scene/chart/cluster_charts.h"
#include "app/scene/chart/run_charts.h"
#include "app/scene/chart/score_charts.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// In the design's pixels.
constexpr float kChartGap = 8;
constexpr float kLeastPitch = 86;
constexpr float kLegendHeight = 24;
constexpr float kMostPitch = 270;

bool has_legend(const Chart& chart) {
  return std::ranges::any_of(chart.series, [](const Series& series) { return !series.name.empty(); });
}

// Returns false if `kind` is another, or the profile is not known yet.
bool draw_profile(const Pen& pen, const Rect& area, ChartKind kind, const Workspace& workspace,
                  ChartSize size) {
  const LinkedTables& tables = workspace.linked_tables();
  if (kind != ChartKind::profile || !tables.profile()) return false;
  draw_heat_map(pen,
                profile_heat_map({.profile = tables.profile(),
                                  .selection = tables.selection_line(),
                                  .names = workspace.player().run().cluster_names,
                                  .theme = &pen.theme,
                                  .is_figure = true}),
                area, size);
  return true;
}

}  // namespace

std::vector<Chart> charts_of(ChartKind kind, const Workspace& workspace, std::span<const ChartedRun> charted,
                             const Theme& theme) {
  if (kind == ChartKind::profile)
    return {{.title = "Profile", .remark = "It is known once the points have clusters"}};
  if (kind == ChartKind::bound)
    return {bound_chart(workspace.inspector().bound_along_line(), *workspace.shown_step(), theme)};
  if (runs_over_k(kind)) {
    const SweepResults& sweep = workspace.sweep();
    return sweep_charts(
        kind,
        {.runs = sweep.runs(), .range = sweep.scope().range, .marked_k = workspace.shown_step()->model->k()},
        theme);
  }
  std::vector<Chart> charts;
  for (const auto& [run, position] : charted) {
    const StepPtr& step = run->steps()[position];
    if (workspace.view().slide && !step->objective) continue;  // a lesson's page does without an empty chart
    Chart& chart = charts.emplace_back(
        objective_so_far_chart({.timeline = run->timeline,
                                .cursor = position,
                                .theme = theme,
                                .likelihood_at_cursor = workspace.inspector().likelihood_after(step)}));
    if (charted.size() > 1) chart.title = compared_run_name(workspace, *run) + " · " + chart.title;
  }
  return charts;
}

void draw_docked_charts(const Pen& pen, const Rect& room, const Workspace& workspace,
                        std::span<const ChartedRun> charted) {
  if (draw_profile(pen, room, workspace.shown_chart(), workspace, ChartSize::usual)) return;
  std::vector<Chart> charts = charts_of(workspace.shown_chart(), workspace, charted, pen.theme);
  const float height = room.height() + pen.px(kChartGap);
  const float least =
      pen.px(kLeastPitch + (std::ranges::any_of(charts, [](const Chart& chart) { return has_legend(chart); })
                                ? kLegendHeight
                                : 0));
  if (charts.empty() || height < least) return;
  charts.resize(std::min(charts.size(), static_cast<size_t>(height / least)));
  const auto count = static_cast<float>(charts.size());
  const float pitch = std::min(pen.px(kMostPitch), std::floor(height / count));
  float top = room.bottom + pen.px(kChartGap) - count * pitch;
  for (const Chart& chart : charts) {
    const Rect bounds{room.left, top, room.right, top + pitch - pen.px(kChartGap)};
    pen.panel(bounds);
    draw_chart(pen, chart,
               {bounds.left + pen.px(10), bounds.top + pen.px(8), bounds.right - pen.px(10),
                bounds.bottom - pen.px(5)},
               ChartSize::usual);
    top += pitch;
  }
}

void draw_charts_filling(const Pen& pen, const Rect& area, ChartKind kind, const Workspace& workspace,
                         std::span<const ChartedRun> charted, ChartSize size) {
  if (draw_profile(pen, area, kind, workspace, size)) return;
  std::vector<Chart> charts = charts_of(kind, workspace, charted, pen.theme);
  if (charts.empty()) return;
  // Beside the plot, the objective's title also serves as the label of its axis.
  if (kind == ChartKind::objective && charts.size() == 1) charts[0].y.label = lower_case(charts[0].title);
  const bool side_by_side = area.width() >= area.height();
  const float gap = pen.px(3 * kChartGap);
  const float pitch =
      std::floor(((side_by_side ? area.width() : area.height()) + gap) / static_cast<float>(charts.size()));
  float offset = 0;
  for (const Chart& chart : charts) {
    draw_chart(pen, chart,
               side_by_side
                   ? Rect{area.left + offset, area.top, area.left + offset + pitch - gap, area.bottom}
                   : Rect{area.left, area.top + offset, area.right, area.top + offset + pitch - gap},
               charts.size() == 1 ? size : ChartSize::usual);
    offset += pitch;
  }
}

}  // namespace kstep
