// The charts that do not run over half-steps: the scores of a sweep against k, and a histogram of rows.
#pragma once

#include <span>

#include "app/scene/chart/chart.h"
#include "app/view/chart_kind.h"
#include "engine/analysis/sweep.h"

namespace kstep {

struct SweepChartSource {
  std::span<const SweepRun> runs;  // those that have finished
  KRange range;                    // the axis covers it all, so that nothing moves as results arrive
  size_t marked_k = 0;
  std::optional<size_t> suggested_k;
};

// Inertia and silhouette and, for mixtures, BIC and AIC; none before the first run has finished. A run that
// collapsed or did not converge has a hollow dot. With several kinds of covariance there are only BIC and
// AIC, with a curve for each kind.
std::vector<Chart> sweep_charts(const SweepChartSource& sweep, const Theme& theme);

// The one score that `kind` names or, for ChartKind::sweep, all but AIC with the most telling first. A score
// that the sweep does not have is a chart that says so.
std::vector<Chart> sweep_charts(ChartKind kind, const SweepChartSource& sweep, const Theme& theme);

// Bar i counts the rows for which `x_label` lies in [i · bin_width, (i + 1) · bin_width).
Chart row_histogram(std::string title, std::string x_label, std::span<const uint64_t> counts,
                    uint64_t bin_width, Colour colour);

}  // namespace kstep
