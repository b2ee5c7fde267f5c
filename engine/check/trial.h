// Replays suspected mistakes against one record.
#pragma once

#include "engine/check/causes.h"

namespace kstep::check {

inline bool is_mixture(const Evidence& evidence) { return evidence.step.before.model.is_mixture(); }

class Trial {
 public:
  // What an empty cluster does is a matter of its own, unless `judges_empty`.
  explicit Trial(const Evidence& evidence, bool judges_empty = false);

  bool has_something_to_explain() const;

  // Of those that reproduce the record at least `closer` times as well as the right step, the best.
  std::optional<Diagnosis> best_of(const std::vector<Mistake>& suspects, double closer) const;
  // Twice as well; or, where only labels or sizes are off, within tolerance.
  std::optional<Diagnosis> best_of(const std::vector<Mistake>& suspects) const;

  // Whether the means are right, but the labels and sizes are those of the record's own means.
  bool counts_are_ahead() const;

 private:
  // A cluster that the mistake empties must do what empty ones do: stay, or go to NaN, the origin or a row.
  bool emptied_fit(const Claim& before, const Claim& after, const Pass& pass) const;
  // Empty unless the mistake reproduces the record.
  std::optional<double> gap_of(const Mistake& mistake, const Claim& before, const Pass& pass) const;

  const Evidence& evidence_;
  const Transition& step_;
  Update update_;
  Comparison right_;
  Model yardstick_;  // the right step's tolerances, in which all gaps are measured
};

}  // namespace kstep::check
