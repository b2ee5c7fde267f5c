// The charts of quantities over the half-steps of a run. Their x is a position in the run's timeline.
#pragma once

#include <span>

#include "app/scene/chart/chart.h"
#include "engine/cluster/timeline.h"

namespace kstep {

struct ClusterShape;

// What each of these charts is made from.
struct RunChartSource {
  const Timeline& timeline;
  size_t cursor;  // the position that is shown
  const Theme& theme;
  // At an M-step that is the last of the timeline: the log-likelihood of its parameters, if that is known.
  std::optional<double> likelihood_at_cursor;
};

// In the charts of the objective, a stage of EM has three series. The log-likelihood depends on the
// parameters alone, so only an M-step moves it. The lower bound touches it after each E-step, and an M-step
// opens a gap between them: the KL divergence of the old responsibilities from the new.

// The objective at every half-step of the cursor's stage. It ends at the cursor, so that a step looks the
// same however far the run has been taken since.
Chart objective_so_far_chart(const RunChartSource& run);

// The same over all of the stage that has been computed.
Chart objective_chart(const RunChartSource& run);

// What the stop rules measure over the cursor's stage. Each shows the threshold of its rule, if that is among
// `rules`.
Chart objective_change_chart(const RunChartSource& run, std::span<const StopRule> rules, uint64_t rows);
Chart changed_rows_chart(const RunChartSource& run, std::span<const StopRule> rules, uint64_t rows);
Chart shift_chart(const RunChartSource& run, std::span<const StopRule> rules);

// The history of the cluster with this id, over the whole run.
Chart cluster_size_chart(const RunChartSource& run, size_t id);
Chart cluster_move_chart(const RunChartSource& run, size_t id, const Dataset& data);
Chart eigenvalue_chart(const RunChartSource& run, size_t id, std::span<const ClusterShape> history);

// Of many eigenvalues in descending order, only the largest few and the smallest are shown.
constexpr size_t kLargestEigenvaluesShown = 3;
inline bool is_shown_eigenvalue(size_t index, size_t count) {
  return index < kLargestEigenvaluesShown || index + 1 == count;
}

struct OtherRun {
  const Timeline* timeline = nullptr;
  Colour colour;
  bool faint = false;
};

// The objective of `run`, in the accent colour, over those of other runs on the same data. Only steps of the
// cursor's algorithm are shown, since the objectives of two algorithms cannot share an axis.
Chart runs_chart(const RunChartSource& run, std::span<const OtherRun> others);

}  // namespace kstep
