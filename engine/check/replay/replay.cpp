// One assignment or E-step in float64. Rows are scored in parallel and added in order, so that the result
// does not depend on the threads, and the float32 sums are those of a plain loop.
#include "engine/check/replay/replay.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/base/parallel.h"
#include "engine/check/replay/wrong_distances.h"

namespace kstep::check {
namespace {

constexpr size_t kBlockContributions = 50000;  // not a power of two, which would crowd a few cache sets
constexpr double kNegligibleExponent = -60;
constexpr double kOutOfReach = 1e200;            // a squared distance that no row has
constexpr double kLinearError = 0.5;             // up to this, the error of a log density has a linear effect
constexpr double kPrunedResponsibility = 1e-12;  // a program may skip a responsibility below this

// What one row adds to one cluster.
struct Contribution {
  double responsibility = 0;  // 0 or 1 for k-means
  float ambiguous = 0;        // how far rounding could change `responsibility`
  bool possible = false;      // a near-tie may give the row to this cluster
  bool is_used = false;
};

// What one row adds to the totals of the pass.
struct RowResult {
  double objective = 0;
  double error_bound = 0;
  double exponent = 0;
  bool near_tie = false;
  bool wrong = false;
};

struct ClusterAccumulator {
  OffsetSums rows;
  OffsetSums ambiguous;
  std::vector<float> float32_sums;
  std::vector<float> float32_squares;
  float float32_mass = 0;
  ClusterSums counts;
};

// Shifts a component's cost so that its densities add up to 1 over the rows.
void normalise_over_rows(ClusterCost& cost, const Float64Points& points) {
  std::vector<double> costs(points.n);
  for (uint64_t i = 0; i < points.n; ++i) costs[i] = cost.scale * cost.squared_whitened(points.row(i));
  const double least = std::ranges::min(costs);
  double total = 0;
  for (const double each : costs) total += std::exp(least - each);
  cost.base = std::log(total) - least;
}

// Works through the rows a block at a time. Threads first score the block's rows, and then each adds the
// block to one cluster's sums.
class Replayer {
 public:
  Replayer(const Float64Points& points, const TracedState& from, std::span<const int32_t> labels,
           const AssignRule& assign_rule)
      : points_(points),
        model_(from.model),
        traced_labels_(labels),
        rule_(assign_rule),
        has_few_decimals_(has_few_decimals(from.digits.means)),
        k_(model_.k()),
        block_(std::min<size_t>(points.n, std::max<size_t>(256, kBlockContributions / k_))),
        contributions_(block_ * k_),
        rows_(block_) {
    const size_t d = points.d;
    for (size_t c = 0; c < k_; ++c) {
      const ClusterCost& cost = cluster_costs_.emplace_back(cluster_cost_of(points, from, c, assign_rule));
      largest_errors_.per_root = std::max(largest_errors_.per_root, cost.per_root);
      largest_errors_.per_square = std::max(largest_errors_.per_square, cost.per_square);
      largest_errors_.least = std::max(largest_errors_.least, cost.least);
    }
    if (rule_.responsibilities == Responsibilities::over_rows) {
      parallel_for(k_, [&](size_t c) { normalise_over_rows(cluster_costs_[c], points); });
    }
    accumulators_.assign(k_, {.rows = {d, model_.is_mixture()},
                              .ambiguous = {d, false},
                              .float32_sums = std::vector<float>(d),
                              .float32_squares = std::vector<float>(d)});
    pass_.labels.assign(points.n, -1);
  }

  ReplayedPass run(const RowObserver& observer) && {
    const uint64_t used = points_.n - (rule_.tail_cluster ? 0 : rule_.tail);
    for (first_ = 0; first_ < used; first_ += block_) {
      points_.progress.check();
      const size_t count = std::min<uint64_t>(block_, used - first_);
      Slices(count, 64, 32).run([&](size_t, size_t begin, size_t end) {
        std::vector<double> scratch(2 * k_);
        for (size_t i = begin; i < end; ++i) score(i, {scratch.data(), k_}, {&scratch[k_], k_});
      });

      std::vector<double> responsibilities(k_);
      for (size_t i = 0; observer && i < count; ++i) {
        for (size_t c = 0; c < k_; ++c) responsibilities[c] = contribution(i, c).responsibility;
        observer(first_ + i, responsibilities);
      }
      parallel_for(k_ + 1, [&](size_t c) { c < k_ ? add_to_cluster(c, count) : add_to_totals(count); });
    }
    return finish();
  }

 private:
  Contribution& contribution(size_t i, size_t c) { return contributions_[c * block_ + i]; }
  size_t wrapped(size_t c) const { return rule_.wrap == 0 ? c : c % rule_.wrap; }

  // Fills in a row's squared distance from each cluster.
  void measure(const double* x, std::span<double> squares) const {
    const size_t d = points_.d;
    const double* mean = model_.means.data();
    if (rule_.distance != Distance::euclidean) {
      for (size_t c = 0; c < k_; ++c) squares[c] = wrong_squared_distance(points_, x, mean + c * d, rule_);
    } else if (model_.is_mixture()) {
      for (size_t c = 0; c < k_; ++c) squares[c] = cluster_costs_[c].squared_whitened(x);
    } else {
      std::ranges::fill(squares, 0);
      for (size_t j = 0; j < d; ++j) {
        for (size_t c = 0; c < k_; ++c) squares[c] += square(x[j] - mean[c * d + j]);
      }
    }
    if (rule_.skipped_cluster) squares[*rule_.skipped_cluster] = kOutOfReach;
  }

  // Turns squared distances into costs, and returns the cheapest cluster.
  size_t cheapest(std::span<double> costs, std::span<double> error_bounds) const {
    size_t best = 0;
    double least = HUGE_VAL;
    for (size_t c = 0; c < k_; ++c) {
      error_bounds[c] = cluster_costs_[c].error_bound(costs[c]);
      costs[c] = cluster_costs_[c].scale * costs[c] + cluster_costs_[c].base;
      if (rule_.ties_go_high ? costs[c] <= least : costs[c] < least) best = c;
      least = std::min(least, costs[c]);
    }
    return best;
  }

  // The nearest cluster, if the second nearest is so much farther that no rounding could swap them. Most rows
  // of k-means are settled here, which saves a square root for each cluster.
  std::optional<size_t> clearly_nearest(std::span<const double> squares) const {
    size_t best = 0;
    double least = HUGE_VAL;
    double second = std::numeric_limits<double>::max();
    for (size_t c = 0; c < k_; ++c) {
      best = squares[c] < least ? c : best;
      second = std::min(second, std::max(least, squares[c]));
      least = std::min(least, squares[c]);
    }
    return second - least > 2 * largest_errors_.error_bound(second) ? std::optional(best) : std::nullopt;
  }

  // Labels row `i` of the block, and fills in its contributions. Where clusters nearly tie for the row, the
  // trace's label decides. Without one, the row counts as ambiguous for each of them.
  void score(size_t i, std::span<double> costs, std::span<double> error_bounds) {
    const uint64_t point = first_ + i;
    measure(points_.row(point), costs);
    const std::optional<size_t> clear = model_.is_mixture() ? std::nullopt : clearly_nearest(costs);
    const size_t best = clear ? *clear : cheapest(costs, error_bounds);
    const double least = costs[best];
    RowResult& row = rows_[i];
    row = {.objective = least,
           .error_bound = clear ? cluster_costs_[best].error_bound(least) : error_bounds[best]};
    const bool is_stuck = point >= points_.n - rule_.tail;
    const int64_t traced_label = traced_labels_.empty() ? -1 : traced_labels_[point];
    size_t label = is_stuck ? rule_.tail_cluster.value_or(0) : wrapped(best);
    if (rule_.trusts_labels && traced_label >= 0 && static_cast<size_t>(traced_label) < k_)
      label = traced_label;
    bool settled = traced_label == static_cast<int64_t>(label);
    for (size_t c = 0; c < k_ && !clear && !is_stuck; ++c) {
      if (costs[c] - error_bounds[c] > least + row.error_bound || wrapped(c) == wrapped(best)) continue;
      row.near_tie = true;
      if (traced_label == static_cast<int64_t>(wrapped(c))) {
        label = traced_label;
        settled = true;
      }
      contribution(i, wrapped(c)).possible = true;
      contribution(i, wrapped(c)).is_used = true;
      // Equal means tie in any arithmetic, so one of them takes all the rows. With few decimals they may only
      // look equal.
      if (!has_few_decimals_ && std::ranges::equal(cluster_costs_[c].mean, cluster_costs_[best].mean))
        continue;
      contribution(i, wrapped(c)).ambiguous = 1;
      contribution(i, wrapped(best)).ambiguous = 1;
    }
    for (size_t c = 0; row.near_tie && settled && c < k_; ++c) contribution(i, c) = {};
    row.wrong = !traced_labels_.empty() && !settled;
    pass_.labels[point] = static_cast<int32_t>(label);
    contribution(i, label).possible = row.near_tie && !settled;
    contribution(i, label).responsibility = 1;
    contribution(i, label).is_used = true;
    if (!model_.is_mixture()) return;
    row.objective = -least;
    if (rule_.responsibilities == Responsibilities::over_rows) set_densities(i, costs, error_bounds);
    if (rule_.responsibilities != Responsibilities::soft) return;
    set_responsibilities(i, costs, error_bounds, least);
    allow_for_large_errors(i, error_bounds, best);
    if (rule_.density_epsilon > 0) {
      const double kept = 1 / (1 + rule_.density_epsilon * std::exp(-row.objective));
      for (size_t c = 0; c < k_; ++c) contribution(i, c).responsibility *= kept;
    }
    if (rule_.responsibility_power != 1) raise_responsibilities(i);
  }

  // Takes a row's densities for its responsibilities, without making them add up to 1.
  void set_densities(size_t i, std::span<const double> costs, std::span<const double> error_bounds) {
    for (size_t c = 0; c < k_; ++c) {
      const double density = std::exp(-costs[c]);
      contribution(i, c).responsibility = density;
      contribution(i, c).ambiguous = static_cast<float>(density * std::min(1.0, 2 * error_bounds[c]));
      contribution(i, c).is_used = true;
    }
  }

  // A record with few digits can leave a density uncertain by a large factor, so that a small responsibility
  // may take much from that of the `best` component.
  void allow_for_large_errors(size_t i, std::span<const double> error_bounds, size_t best) {
    for (size_t c = 0; c < k_; ++c) {
      const double error = error_bounds[c] + error_bounds[best];
      Contribution& own = contribution(i, c);
      if (c == best || error < kLinearError || own.responsibility == 0) continue;
      const double most =
          own.responsibility / (own.responsibility + (1 - own.responsibility) * std::exp(-error));
      own.ambiguous = std::max(own.ambiguous, static_cast<float>(most - own.responsibility));
      contribution(i, best).ambiguous = std::max(contribution(i, best).ambiguous, own.ambiguous);
    }
  }

  void raise_responsibilities(size_t i) {
    const double power = rule_.responsibility_power;
    for (size_t c = 0; c < k_; ++c) {
      Contribution& own = contribution(i, c);
      if (own.responsibility > 0) own.responsibility = std::pow(own.responsibility, power);
      own.ambiguous *= static_cast<float>(std::max(1.0, power));
    }
  }

  // Turns a row's costs into responsibilities.
  void set_responsibilities(size_t i, std::span<const double> costs, std::span<const double> error_bounds,
                            double least) {
    RowResult& row = rows_[i];
    // Either factor of a density can underflow: the exponential, or its product with the constant.
    const auto exponent = [&](size_t c) { return -costs[c] + std::min(0.0, cluster_costs_[c].base); };
    double total = 0;
    row.exponent = -HUGE_VAL;
    for (size_t c = 0; c < k_; ++c) {
      const bool vanishes = least - costs[c] < kNegligibleExponent || exponent(c) < rule_.least_exponent;
      contribution(i, c).responsibility = vanishes ? 0 : std::exp(least - costs[c]);
      total += contribution(i, c).responsibility;
      row.exponent = std::max(row.exponent, exponent(c));
    }
    const double lost_responsibility = rule_.spreads_lost_rows ? 1 / static_cast<double>(k_) : 0;
    row.objective = total > 0 ? std::log(total) - least : 0;
    if (total == 0) pass_.labels[first_ + i] = -1;
    row.error_bound = 0;
    for (size_t c = 0; c < k_; ++c) {
      double& responsibility = contribution(i, c).responsibility;
      responsibility = total > 0 ? responsibility / total : lost_responsibility;
      row.error_bound += responsibility * error_bounds[c];
    }
    // Just above underflow a density is subnormal and has few digits, so its responsibility is uncertain.
    const double margin = row.exponent - rule_.least_exponent;
    const double fading = std::abs(margin - 10) < 15 ? std::exp(3 - margin) : 0;
    for (size_t c = 0; c < k_; ++c) {
      const double responsibility = contribution(i, c).responsibility;
      double ambiguous =
          responsibility < kPrunedResponsibility
              ? responsibility
              : responsibility * std::abs(row.error_bound + (1 - 2 * responsibility) * error_bounds[c]);
      if (rule_.spreads_lost_rows || exponent(c) > rule_.least_exponent - 5) ambiguous += fading;
      contribution(i, c).ambiguous = static_cast<float>(std::min(1.0, ambiguous));
      contribution(i, c).is_used |= responsibility > 0 || ambiguous > 0;
    }
  }

  void add_to_cluster(size_t c, size_t count) {
    const size_t d = points_.d;
    ClusterAccumulator accumulator =
        accumulators_[c];  // a copy, so that no two threads write to one cache line
    std::vector<double> offset(d);
    for (size_t i = 0; i < count; ++i) {
      if (!contribution(i, c).is_used) continue;
      const Contribution part = std::exchange(contribution(i, c), {});
      const bool is_own = pass_.labels[first_ + i] == static_cast<int32_t>(c);
      accumulator.counts.size += is_own ? 1 : 0;
      accumulator.counts.least_size += is_own && !part.possible ? 1 : 0;
      accumulator.counts.most_size += is_own || part.possible ? 1 : 0;
      const double* x = points_.row(first_ + i);
      for (size_t j = 0; j < d; ++j) {
        offset[j] = x[j] - cluster_costs_[c].mean[j];
        accumulator.float32_sums[j] += static_cast<float>(part.responsibility * (x[j] - points_.origin[j]));
        accumulator.float32_squares[j] += static_cast<float>(part.responsibility * square(offset[j]));
      }
      accumulator.float32_mass += static_cast<float>(part.responsibility);
      accumulator.counts.squared_mass += square(part.responsibility);
      accumulator.rows.add(offset.data(), part.responsibility);
      if (part.ambiguous > 0) accumulator.ambiguous.add(offset.data(), part.ambiguous);
    }
    accumulators_[c] = accumulator;
  }

  void add_to_totals(size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const RowResult& row = rows_[i];
      pass_.objective += row.objective;
      if (model_.is_mixture()) pass_.log_densities.push_back(row.objective);
      pass_.distances += std::sqrt(std::abs(row.objective));
      pass_.objective_tolerance += row.error_bound + std::abs(row.objective) * roundoff_;
      float32_objective_ += static_cast<float>(row.objective);
      pass_.least_exponent = std::min(pass_.least_exponent, row.exponent);
      pass_.near_ties += row.near_tie ? 1 : 0;
      if (row.wrong) pass_.wrong.push_back(static_cast<uint32_t>(first_ + i));
    }
  }

  ReplayedPass finish() {
    const size_t d = points_.d;
    const auto error = [](float float32, double exact) {
      return exact > 0 ? std::abs(float32 / exact - 1) : 0;
    };
    for (size_t c = 0; c < k_; ++c) {
      const ClusterAccumulator& accumulator = accumulators_[c];
      ClusterSums& cluster = pass_.clusters.emplace_back(accumulator.counts);
      cluster.rows = accumulator.rows.finish(model_.mean(c));
      cluster.ambiguous = accumulator.ambiguous.finish(model_.mean(c));
      cluster.float32_mass = accumulator.float32_mass;
      cluster.float32_sums.assign(accumulator.float32_sums.begin(), accumulator.float32_sums.end());
      cluster.float32_drift = error(accumulator.float32_mass, accumulator.rows.mass);
      for (size_t j = 0; j < d && model_.is_mixture(); ++j) {
        cluster.float32_drift = std::max(cluster.float32_drift, error(accumulator.float32_squares[j],
                                                                      accumulator.rows.squares[j * d + j]));
      }
    }
    pass_.objective_tolerance +=
        std::min(2 * std::abs(float32_objective_ - pass_.objective), kMostDrift * std::abs(pass_.objective));
    const double to_scaled = model_.is_mixture() ? 1 : square(points_.unit);
    pass_.objective *= to_scaled;
    pass_.objective_tolerance *= to_scaled;
    pass_.float32_objective = float32_objective_ * to_scaled;
    pass_.distances *= points_.unit;
    return std::move(pass_);
  }

  const Float64Points& points_;
  const Model& model_;
  std::span<const int32_t> traced_labels_;
  const AssignRule& rule_;
  bool has_few_decimals_;
  size_t k_;
  size_t block_;
  double roundoff_ = sum_roundoff(static_cast<double>(points_.n));
  std::vector<ClusterCost> cluster_costs_;
  ClusterCost largest_errors_;               // has the largest of each term of the clusters' error bounds
  uint64_t first_ = 0;                       // the first point of the current block
  std::vector<Contribution> contributions_;  // for that block, cluster by cluster; cleared after each block
  std::vector<RowResult> rows_;
  std::vector<ClusterAccumulator> accumulators_;
  float float32_objective_ = 0;
  ReplayedPass pass_;
};

}  // namespace

void ClusterSums::add_sums(const ClusterSums& other) {
  rows.merge(other.rows);
  squared_mass += other.squared_mass;
  ambiguous.merge(other.ambiguous);
  for (size_t j = 0; j < float32_sums.size(); ++j) float32_sums[j] += other.float32_sums[j];
}

void ClusterSums::add_sizes(const ClusterSums& other) {
  size += other.size;
  least_size += other.least_size;
  most_size += other.most_size;
}

ReplayedPass replay(const Float64Points& points, const TracedState& from, std::span<const int32_t> labels,
                    const AssignRule& assign_rule, const RowObserver& observer) {
  return Replayer(points, from, labels, assign_rule).run(observer);
}

}  // namespace kstep::check
