// Replays one assignment or E-step in float64, correctly or with a given mistake, and measures how far
// rounding could move its sums. Everything is in stored units unless it says otherwise.
#pragma once

#include <functional>

#include "engine/check/replay/traced_state.h"

namespace kstep::check {

enum class Distance { euclidean, manhattan, cosine, chebyshev };

// How rows are assigned to clusters. The defaults are correct, and each other value imitates a mistake or a
// convention.
struct AssignRule {
  bool ties_go_high = false;
  bool trusts_labels = false;  // takes any label of the trace that names a cluster
  Distance distance = Distance::euclidean;
  size_t wrap = 0;                  // if not 0, labels are taken modulo this
  uint64_t tail = 0;                // how many rows at the end are never assigned
  std::optional<int> tail_cluster;  // where those rows go; if empty, they are left out
  // Whether a component's log density includes each of these terms.
  bool log_determinant = true;
  bool weights = true;
  double least_exponent = -HUGE_VAL;  // a density below exp of this is zero
  bool spreads_lost_rows = false;     // a row whose densities are all zero goes equally to all components

  bool operator==(const AssignRule&) const = default;
};

// The mass, mean and scatter of a weighted set of rows.
struct Moments {
  double mass = 0;
  std::vector<double> mean;     // the old mean, if there is no mass
  std::vector<double> scatter;  // summed about the mean: d × d, or the diagonal alone

  double squares(size_t j) const { return scatter[scatter.size() == mean.size() ? j : j * mean.size() + j]; }
  void merge(const Moments& other);
};

// What an assignment gathers for one cluster.
struct ClusterSums {
  void add_sums(const ClusterSums& other);
  void add_sizes(const ClusterSums& other);

  Moments rows;
  Moments ambiguous;  // the rows, each weighted by how much of it rounding could move in or out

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
