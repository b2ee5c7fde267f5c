// One assignment or E-step in float64, done rightly or with a mistake, and how far rounding could move it.
// All is in stored units.
#pragma once

#include <functional>

#include "engine/check/claim.h"

namespace kstep::check {

enum class Distance { euclidean, manhattan, cosine, chebyshev };

// How to assign. The default is the right way.
struct Method {
  bool ties_go_high = false;
  bool trusts_labels = false;  // takes any label of the trace that names a cluster
  Distance distance = Distance::euclidean;
  size_t wrap = 0;                  // labels are taken modulo this
  uint64_t tail = 0;                // this many rows at the end are left out,
  std::optional<int> tail_cluster;  // or all go to this cluster
  bool log_determinant = true;
  bool weights = true;
  double least_exponent = -HUGE_VAL;  // a density below exp of this is zero
  bool shares_lost_rows = false;      // a row with no density goes equally to all, and not to none

  bool operator==(const Method&) const = default;
};

// Of weighted rows.
struct Moments {
  double mass = 0;
  std::vector<double> mean;     // the old mean, if there is no mass
  std::vector<double> scatter;  // summed about the mean: d × d, or the diagonal alone

  double squares(size_t j) const { return scatter[scatter.size() == mean.size() ? j : j * mean.size() + j]; }
  void merge(const Moments& other);
};

struct Cluster {
  void add_sums(const Cluster& other);
  void add_sizes(const Cluster& other);

  Moments rows;
  Moments doubt;  // each row, weighted by how much of it rounding could bring or take away

  // The same sums in float32, one row after another.
  double single_mass = 0;
  std::vector<double> single_sums;  // from `zero`
  double single_drift = 0;          // the largest relative error of its mass and its sums of squares

  int64_t size = 0;  // rows by their nearest or likeliest cluster
  int64_t least_size = 0;
  int64_t most_size = 0;
};

struct Pass {
  std::vector<Cluster> clusters;
  std::vector<int32_t> labels;  // -1 for a row that is left out
  std::vector<uint32_t> wrong;  // rows whose label in the trace is neither this pass's nor a near-tie
  uint64_t near_ties = 0;
  double least_exponent = 0;  // of a mixture: the log of the density that its remotest row has

  // In scaled units.
  double objective = 0;
  double single_objective = 0;  // added up in float32
  double objective_tolerance = 0;
  double distances = 0;  // plain, not squared
};

// Sees each row in order, with its share in each cluster.
using RowWatcher = std::function<void(uint64_t point, std::span<const double> shares)>;

// `from` must be usable. Where `labels` settle a near-tie, the pass follows them.
Pass replay(const Points& points, const Claim& from, std::span<const int32_t> labels,
            const Method& method = {}, const RowWatcher& watcher = {});

// The relative error to allow in a float32 sum of so many terms, in any order. Roundings add up as a random
// walk, and this is six of its deviations.
inline double sum_roundoff(double terms) { return kSingleRoundoff * (4 + 1.5 * std::sqrt(terms)); }

// Roundings that all fall one way count as rounding up to this share of a deviation, or of a total.
constexpr double kMostDrift = 0.01;

}  // namespace kstep::check
