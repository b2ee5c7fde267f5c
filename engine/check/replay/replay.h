// Replays one assignment or E-step in float64, correctly or with a given mistake, and measures how far
// rounding could move its sums. Everything is in stored units unless it says otherwise.
#pragma once

#include <functional>

#include "engine/check/replay/assign_rule.h"
#include "engine/check/replay/moments.h"
#include "engine/check/replay/traced_state.h"

namespace kstep::check {

// What an assignment gathers for one cluster.
struct ClusterSums {
  void add_sums(const ClusterSums& other);
  void add_sizes(const ClusterSums& other);

  Moments rows;
  double squared_mass = 0;  // the sum of the squared responsibilities
  Moments ambiguous;        // the rows, each weighted by how much of it rounding could move in or out

  // The same sums in float32, one row after another.
  double float32_mass = 0;
  std::vector<double> float32_sums;  // measured from the points' `origin`
  double float32_drift = 0;          // the largest relative error of its mass and its sums of squares

  int64_t size = 0;  // rows by their nearest or likeliest cluster
  // The range of sizes that near-ties allow.
  int64_t least_size = 0;
  int64_t most_size = 0;
};

// The result of one pass over the rows.
struct ReplayedPass {
  std::vector<ClusterSums> clusters;
  std::vector<int32_t> labels;  // -1 for a row that is left out
  std::vector<uint32_t> wrong;  // rows whose traced label differs from `labels` by more than a near-tie
  uint64_t near_ties = 0;
  double least_exponent = 0;  // for a mixture, the log density of the row that fits worst

  // In scaled units.
  std::vector<double> log_densities;  // for a mixture, each row's term of the objective
  double objective = 0;
  double float32_objective = 0;  // added up in float32
  double objective_tolerance = 0;
  double distances = 0;  // the sum of plain distances, not squared ones
};

// Is called for each row in order, with each cluster's responsibility for it.
using RowObserver = std::function<void(uint64_t point, std::span<const double> responsibilities)>;

// `from` must be usable. Where `labels` settle a near-tie, the pass follows them.
ReplayedPass replay(const Float64Points& points, const TracedState& from, std::span<const int32_t> labels,
                    const AssignRule& assign_rule = {}, const RowObserver& observer = {});

// The relative error to allow in a float32 sum of this many terms, in any order. Roundings add up as a random
// walk, and this is six of its standard deviations.
inline double sum_roundoff(double terms) { return kFloat32Roundoff * (4 + 1.5 * std::sqrt(terms)); }

// The most that biased roundings may add up to and still count as rounding, as a fraction of a column's
// standard deviation or of a total.
constexpr double kMostDrift = 0.01;

}  // namespace kstep::check
