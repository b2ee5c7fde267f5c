// Replays candidate mistakes, to find the one that reproduces a record.
#pragma once

#include "engine/check/diagnosis/mistakes.h"

namespace kstep::check {

inline bool is_mixture(const StepContext& context) { return context.step.before.model.is_mixture(); }

class MistakeMatcher {
 public:
  // Unless `checks_empty`, a cluster that is empty may have any mean, since that is a separate convention.
  explicit MistakeMatcher(const StepContext& context, bool checks_empty = false);

  // Whether the record differs from the right step.
  bool has_something_to_explain() const;

  // The candidate that fits best, among those that come at least `closer` times as near to the record as the
  // right step does.
  std::optional<Diagnosis> best_of(const std::vector<Mistake>& candidates, double closer) const;
  // The same, with the usual bar: twice as near or, where only labels or sizes are off, within tolerance.
  std::optional<Diagnosis> best_of(const std::vector<Mistake>& candidates) const;

  // Whether the means are right, but the labels and sizes are those of the record's own means.
  bool counts_are_ahead() const;

 private:
  // Whether each cluster that the mistake empties does what empty clusters do: it stays, or goes to NaN, the
  // origin or a row.
  bool emptied_clusters_fit(const TracedState& before, const TracedState& after,
                            const ReplayedPass& pass) const;
  // How far the mistake's replay is from the record. Empty if it does not reproduce the record.
  std::optional<double> gap_of(const Mistake& mistake, const TracedState& before,
                               const ReplayedPass& pass) const;

  const StepContext& context_;
  const Transition& step_;
  UpdateRule update_;
  ModelComparison right_;
  Model right_tolerances_;  // all gaps are measured in these
};

}  // namespace kstep::check
