// Predicts the update that follows a replayed pass, with a tolerance for each number, and compares a record
// with it.
#pragma once

#include "engine/check/check.h"
#include "engine/check/replay/replay.h"

namespace kstep::check {

// What a component's scatter is divided by.
enum class Divisor {
  mass,
  mass_less_one,
  unbiased_for_weights  // the mass, less the sum of squared responsibilities over the mass
};

// How the parameters are updated from the sums. It covers both conventions and mistakes.
struct UpdateRule {
  CovarianceKind covariance = CovarianceKind::full;
  double reg = 0;             // in scaled units
  double variance_floor = 0;  // a smaller variance is raised to this; in scaled units
  Divisor divisor = Divisor::mass;
  // How far `reg` could be off without any earlier step showing it. Infinite until a step is right.
  double reg_leeway = HUGE_VAL;
  bool about_old_mean = false;
  bool weights_over_n = false;  // weights divide by n, and not by the total mass, which a mistake may change
  bool ignores_empty = false;   // an empty cluster may do anything
};

// One step of the trace: two consecutive records, and the data that they refer to.
struct Transition {
  const Float64Points& points;
  const Units& units;
  const TracedState& before;
  const TracedState& after;
};

// The expected model and two sets of tolerances, all in stored units. A tolerance is infinite where any value
// will do.
struct Prediction {
  Model model;
  Model exact;     // tolerances for float64 and the digits that the trace holds
  Model rounding;  // wider tolerances, which also allow for float32 and near-ties
};

Prediction predict(const Transition& step, const std::vector<ClusterSums>& clusters,
                   const UpdateRule& update);

// The model after one right iteration from `from`, which must be usable. Both are in stored units.
Model right_iteration(const Float64Points& points, const Units& units, const Model& from,
                      const UpdateRule& update);

// The conventions that might bring `prediction`, which follows `usual`, to the record's covariances: another
// regularisation, a floor on the variances, or another divisor. Only those are listed that the earlier steps
// would also have passed.
std::vector<UpdateRule> other_regularisers(const Transition& step, const Prediction& prediction,
                                           const UpdateRule& usual);

// The index, among all covariance entries, of the variance with the smallest tolerance.
size_t surest_variance(const Prediction& prediction);

enum class Match { exact, rounding, off };

struct ModelComparison {
  bool is_off(Difference::Field field) const {
    return std::ranges::count(off, field, &Difference::field) > 0;
  }

  Match match = Match::exact;
  double gap = 0;                      // the largest difference, in tolerances
  std::array<double, 3> field_gaps{};  // the same for the means, the weights and the covariances
  std::vector<Difference> off;         // the numbers that are beyond their tolerance
  std::optional<Difference> worst;
};

// `traced` is in stored units, and the differences are in the trace's. If `gap_units` is given, the gap is
// measured in those tolerances and not in the prediction's own.
ModelComparison compare_models(const Transition& step, const Prediction& prediction, const Model& traced,
                               const Model* gap_units = nullptr);

// Whether this update of these clusters gives the step's parameters, within tolerance.
bool update_fits(const Transition& step, const std::vector<ClusterSums>& clusters, const UpdateRule& update);

// The record's sizes that near-ties cannot account for.
std::vector<Difference> sizes_off(const TraceRecord& record, const std::vector<ClusterSums>& clusters);

// Whether the record's labels and sizes are those of the pass.
bool counts_agree(const TraceRecord& record, const ReplayedPass& pass);

// A difference divided by its tolerance. It is infinite for NaN.
double tolerances_used(const Difference& difference);

}  // namespace kstep::check
