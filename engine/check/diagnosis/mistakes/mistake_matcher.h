// Replays candidate mistakes, to find the one that reproduces a record.
#pragma once

#include "engine/check/diagnosis/mistakes/mistake.h"

namespace kstep::check {

class MistakeMatcher {
 public:
  // Unless `checks_empty`, a cluster that is empty may have any mean, since that is a separate convention.
  explicit MistakeMatcher(const StepContext& context, bool checks_empty = false);

  // The record's parameters against those of the right step.
  const ModelComparison& right() const { return right_; }

  // The candidate that fits best, among those that come at least `closer` times as near to the record as the
  // right step does. Of several that fit equally, the first is named. Where the parameters are right and
  // `closer` is 0, a candidate must account for the labels and sizes or, if they are right too, for the
  // objective.
  std::optional<Diagnosis> best_of(const std::vector<Mistake>& candidates, double closer) const;
  // The same, with the usual bar.
  std::optional<Diagnosis> best_of(const std::vector<Mistake>& candidates) const;

  // The record's numbers in one field less those that the mistake gives, in tolerances.
  std::vector<double> residuals(const Mistake& mistake, std::vector<double> Model::*field) const;

  // Whether the means are right, but the labels and sizes are those of the record's own means.
  bool counts_are_ahead() const;

 private:
  // How much of the record a mistake accounts for, from most to least.
  enum class Extent { all, parameters, one_field };
  struct Fit {
    Extent extent = Extent::all;
    double gap = 0;  // in the right step's tolerances; 0 if it matches to the digits recorded
    Diagnosis diagnosis;
  };

  std::optional<Fit> fit_of(const Mistake& mistake, double closer) const;
  // Whether the objective is off, and is that of the mistake. `pass` is the mistake's.
  bool explains_objective(const Mistake& mistake, const ReplayedPass& pass) const;
  Prediction imitate(const Mistake& mistake, const Transition& step, const std::vector<ClusterSums>& clusters,
                     UpdateRule update) const;
  // Compares the record with the mistake's update, under the conventions that suit it best. A wrong first
  // step has had no chance to show the program's own.
  ModelComparison compare_update(const Mistake& mistake, const Transition& step,
                                 const std::vector<ClusterSums>& clusters) const;
  // Whether each cluster that the mistake empties does what empty clusters do: it stays, or goes to NaN, the
  // origin or a row.
  bool emptied_clusters_fit(const TracedState& before, const TracedState& after,
                            const ReplayedPass& pass) const;

  const StepContext& context_;
  const Transition& step_;
  UpdateRule update_;
  ModelComparison right_;
  Model right_tolerances_;  // all gaps are measured in these
};

}  // namespace kstep::check
