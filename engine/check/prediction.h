// The update that follows a pass, its tolerances, and how a record compares with it.
#pragma once

#include "engine/check/check.h"
#include "engine/check/replay.h"

namespace kstep::check {

// How to update.
struct Update {
  CovarianceKind covariance = CovarianceKind::full;
  double reg = 0;         // in scaled units
  bool unbiased = false;  // covariances divide by the mass less one
  // How far `reg` could be off without any earlier step showing it. Infinite in the first.
  double reg_leeway = HUGE_VAL;
  bool about_old_mean = false;
  bool weights_over_n = false;  // and not over the total mass, which a mistake may make another number
  bool ignores_empty = false;   // an empty cluster may do anything
};

// Two records in a row.
struct Transition {
  const Points& points;
  const Units& units;
  const Claim& before;
  const Claim& after;
};

// Stored units. A tolerance is infinite where any value will do.
struct Prediction {
  Model model;
  Model exact;     // tolerances for float64 and the digits that the trace holds
  Model rounding;  // and for float32 and near-ties
};

Prediction predict(const Transition& step, const std::vector<Cluster>& clusters, const Update& update);

enum class Match { exact, rounding, off };

struct Comparison {
  Match match = Match::exact;
  double gap = 0;               // the largest difference, in tolerances
  std::vector<Difference> off;  // beyond their tolerance
  std::optional<Difference> worst;
};

// `traced` is in stored units, and the differences are in the trace's. The gap is measured in the tolerances
// of `yardstick`, if that is given.
Comparison compare(const Transition& step, const Prediction& prediction, const Model& traced,
                   const Model* yardstick = nullptr);

// Whether this update of these clusters gives the step's parameters, within tolerance.
bool update_fits(const Transition& step, const std::vector<Cluster>& clusters, const Update& update);

// The record's sizes that near-ties cannot account for.
std::vector<Difference> sizes_off(const TraceRecord& record, const std::vector<Cluster>& clusters);

// Whether the record's labels and sizes are those of the pass.
bool counts_agree(const TraceRecord& record, const Pass& pass);

// How many times over a difference uses its tolerance. NaN counts as infinitely many.
double excess(const Difference& difference);

}  // namespace kstep::check
