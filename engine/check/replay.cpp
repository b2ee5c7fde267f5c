// One assignment or E-step in float64. Rows are scored in parallel and added in order, so that the result
// does not depend on the threads, and the float32 sums are those of a plain loop.
#include "engine/check/replay.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/base/parallel.h"
#include "engine/check/scorer.h"

namespace kstep::check {
namespace {

constexpr size_t kBlockShares = 50000;  // no power of two, which would crowd a few cache sets
constexpr double kNegligibleExponent = -60;
constexpr double kPrunedShare = 1e-12;  // a program may skip a component that trails by so much

// What one row adds to one cluster.
struct Entry {
  double share = 0;
  float doubt = 0;
  bool possible = false;  // as its label
  bool is_used = false;
};

// What one row adds to the whole.
struct Row {
  double objective = 0;
  double noise = 0;
  double exponent = 0;
  bool near_tie = false;
  bool wrong = false;
};

// Sums about the old mean, which `finish` turns into moments.
struct Totals {
  Totals(size_t d, bool full) : sums(d), squares(full ? d * d : d) {}

  void add(const double* offset, double weight) {
    const size_t d = sums.size();
    mass += weight;
    for (size_t i = 0; i < d; ++i) {
      const double weighted = weight * offset[i];
      sums[i] += weighted;
      if (squares.size() == d) {
        squares[i] += weighted * offset[i];
      } else {
        for (size_t j = 0; j <= i; ++j) squares[i * d + j] += weighted * offset[j];
      }
    }
  }

  Moments finish(std::span<const double> old_mean) const {
    const size_t d = sums.size();
    Moments moments{mass, {old_mean.begin(), old_mean.end()}, squares};
    for (size_t i = 0; i < d && mass > 0; ++i) {
      const double shift = sums[i] / mass;
      moments.mean[i] += shift;
      double& own = moments.scatter[squares.size() == d ? i : i * d + i];
      own = std::max(0.0, own - shift * sums[i]);
      for (size_t j = 0; j < i && squares.size() != d; ++j) {
        moments.scatter[j * d + i] = moments.scatter[i * d + j] -= shift * sums[j];
      }
    }
    return moments;
  }

  double mass = 0;
  std::vector<double> sums;
  std::vector<double> squares;
};

struct Running {
  Totals rows;
  Totals doubt;
  std::vector<float> single_sums;
  std::vector<float> single_squares;
  float single_mass = 0;
  Cluster counts;
};

class Replayer {
 public:
  Replayer(const Points& points, const Claim& from, std::span<const int32_t> labels, const Method& method)
      : points_(points),
        model_(from.model),
        claimed_(labels),
        method_(method),
        k_(model_.k()),
        block_(std::min<size_t>(points.n, std::max<size_t>(256, kBlockShares / k_))),
        entries_(block_ * k_),
        rows_(block_) {
    const size_t d = points.d;
    for (size_t c = 0; c < k_; ++c) {
      const Scorer& scorer = scorers_.emplace_back(scorer_of(points, from, c, method));
      noisiest_.per_root = std::max(noisiest_.per_root, scorer.per_root);
      noisiest_.per_square = std::max(noisiest_.per_square, scorer.per_square);
      noisiest_.least = std::max(noisiest_.least, scorer.least);
    }
    running_.assign(k_, {{d, model_.is_mixture()}, {d, false}, std::vector<float>(d), std::vector<float>(d)});
    pass_.labels.assign(points.n, -1);
  }

  Pass run(const RowWatcher& watcher) && {
    const uint64_t used = points_.n - (method_.tail_cluster ? 0 : method_.tail);
    for (first_ = 0; first_ < used; first_ += block_) {
      points_.progress.check();
      const size_t count = std::min<uint64_t>(block_, used - first_);
      Slices(count, 64, 32).run([&](size_t, size_t begin, size_t end) {
        std::vector<double> scratch(2 * k_);
        for (size_t i = begin; i < end; ++i) score(i, {scratch.data(), k_}, {&scratch[k_], k_});
      });

      std::vector<double> shares(k_);
      for (size_t i = 0; watcher && i < count; ++i) {
        for (size_t c = 0; c < k_; ++c) shares[c] = entry(i, c).share;
        watcher(first_ + i, shares);
      }
      parallel_for(k_ + 1, [&](size_t c) { c < k_ ? add_to_cluster(c, count) : add_to_whole(count); });
    }
    return finish();
  }

 private:
  Entry& entry(size_t i, size_t c) { return entries_[c * block_ + i]; }
  size_t wrapped(size_t c) const { return method_.wrap == 0 ? c : c % method_.wrap; }

  // Fills in a row's squared distance from each cluster.
  void measure(const double* x, std::span<double> squares) const {
    const size_t d = points_.d;
    const double* mean = model_.means.data();
    if (method_.distance != Distance::euclidean) {
      for (size_t c = 0; c < k_; ++c)
        squares[c] = other_squared_distance(points_, x, mean + c * d, method_.distance);
    } else if (model_.is_mixture()) {
      for (size_t c = 0; c < k_; ++c) squares[c] = scorers_[c].squared_whitened(x);
    } else {
      std::ranges::fill(squares, 0);
      for (size_t j = 0; j < d; ++j) {
        for (size_t c = 0; c < k_; ++c) squares[c] += square(x[j] - mean[c * d + j]);
      }
    }
  }

  // Turns squared distances into costs, and returns the cheapest cluster.
  size_t cheapest(std::span<double> costs, std::span<double> noises) const {
    size_t best = 0;
    double least = HUGE_VAL;
    for (size_t c = 0; c < k_; ++c) {
      noises[c] = scorers_[c].noise(costs[c]);
      costs[c] = scorers_[c].scale * costs[c] + scorers_[c].base;
      if (method_.ties_go_high ? costs[c] <= least : costs[c] < least) best = c;
      least = std::min(least, costs[c]);
    }
    return best;
  }

  // The nearest cluster, if the next is so much farther that no cluster's noise could matter. Most rows of
  // k-means end here, with no square root for each cluster.
  std::optional<size_t> clearly_nearest(std::span<const double> squares) const {
    size_t best = 0;
    double least = HUGE_VAL;
    double second = std::numeric_limits<double>::max();
    for (size_t c = 0; c < k_; ++c) {
      best = squares[c] < least ? c : best;
      second = std::min(second, std::max(least, squares[c]));
      least = std::min(least, squares[c]);
    }
    return second - least > 2 * noisiest_.noise(second) ? std::optional(best) : std::nullopt;
  }

  void score(size_t i, std::span<double> costs, std::span<double> noises) {
    const uint64_t point = first_ + i;
    measure(points_.row(point), costs);
    const std::optional<size_t> clear = model_.is_mixture() ? std::nullopt : clearly_nearest(costs);
    const size_t best = clear ? *clear : cheapest(costs, noises);
    const double least = costs[best];
    Row& row = rows_[i] = {.objective = least, .noise = clear ? scorers_[best].noise(least) : noises[best]};
    const bool is_stuck = point >= points_.n - method_.tail;
    const int64_t claimed = claimed_.empty() ? -1 : claimed_[point];
    size_t label = is_stuck ? method_.tail_cluster.value_or(0) : wrapped(best);
    if (method_.trusts_labels && claimed >= 0 && static_cast<size_t>(claimed) < k_) label = claimed;
    bool settled = claimed == static_cast<int64_t>(label);
    for (size_t c = 0; c < k_ && !clear && !is_stuck; ++c) {
      if (costs[c] - noises[c] > least + row.noise || wrapped(c) == wrapped(best)) continue;
      row.near_tie = true;
      if (claimed == static_cast<int64_t>(wrapped(c))) {
        label = claimed;
        settled = true;
      }
      entry(i, wrapped(c)).possible = entry(i, wrapped(c)).is_used = true;
      // Equal means tie in any arithmetic, so one of them takes all the rows.
      if (std::ranges::equal(scorers_[c].mean, scorers_[best].mean)) continue;
      entry(i, wrapped(c)).doubt = entry(i, wrapped(best)).doubt = 1;
    }
    for (size_t c = 0; row.near_tie && settled && c < k_; ++c) entry(i, c) = {};
    row.wrong = !claimed_.empty() && !settled;
    pass_.labels[point] = static_cast<int32_t>(label);
    entry(i, label).possible = row.near_tie && !settled;
    entry(i, label).share = 1;
    entry(i, label).is_used = true;
    if (model_.is_mixture()) share_out(i, costs, noises, least);
  }

  // Turns a row's costs into responsibilities.
  void share_out(size_t i, std::span<const double> costs, std::span<const double> noises, double least) {
    Row& row = rows_[i];
    // Either factor of a density can underflow: the exponential, or its product with the constant.
    const auto exponent = [&](size_t c) { return -costs[c] + std::min(0.0, scorers_[c].base); };
    double total = 0;
    row.exponent = -HUGE_VAL;
    for (size_t c = 0; c < k_; ++c) {
      const bool vanishes = least - costs[c] < kNegligibleExponent || exponent(c) < method_.least_exponent;
      total += entry(i, c).share = vanishes ? 0 : std::exp(least - costs[c]);
      row.exponent = std::max(row.exponent, exponent(c));
    }
    const double lost_share = method_.shares_lost_rows ? 1 / static_cast<double>(k_) : 0;
    row.objective = total > 0 ? std::log(total) - least : 0;
    if (total == 0) pass_.labels[first_ + i] = -1;
    row.noise = 0;
    for (size_t c = 0; c < k_; ++c) {
      double& share = entry(i, c).share;
      share = total > 0 ? share / total : lost_share;
      row.noise += share * noises[c];
    }
    const double margin = row.exponent - method_.least_exponent;  // the last few binades have few digits
    const double fading = std::abs(margin - 10) < 15 ? std::exp(3 - margin) : 0;
    for (size_t c = 0; c < k_; ++c) {
      const double share = entry(i, c).share;
      double doubt = share < kPrunedShare ? share : share * std::abs(row.noise + (1 - 2 * share) * noises[c]);
      if (method_.shares_lost_rows || exponent(c) > method_.least_exponent - 5) doubt += fading;
      entry(i, c).doubt = static_cast<float>(std::min(1.0, doubt));
      entry(i, c).is_used |= share > 0 || doubt > 0;
    }
  }

  void add_to_cluster(size_t c, size_t count) {
    const size_t d = points_.d;
    Running running = running_[c];  // a copy, so that no two threads write to one cache line
    std::vector<double> offset(d);
    for (size_t i = 0; i < count; ++i) {
      if (!entry(i, c).is_used) continue;
      const Entry part = std::exchange(entry(i, c), {});
      const bool is_own = pass_.labels[first_ + i] == static_cast<int32_t>(c);
      running.counts.size += is_own ? 1 : 0;
      running.counts.least_size += is_own && !part.possible ? 1 : 0;
      running.counts.most_size += is_own || part.possible ? 1 : 0;
      const double* x = points_.row(first_ + i);
      for (size_t j = 0; j < d; ++j) {
        offset[j] = x[j] - scorers_[c].mean[j];
        running.single_sums[j] += static_cast<float>(part.share * (x[j] - points_.zero[j]));
        running.single_squares[j] += static_cast<float>(part.share * square(offset[j]));
      }
      running.single_mass += static_cast<float>(part.share);
      running.rows.add(offset.data(), part.share);
      if (part.doubt > 0) running.doubt.add(offset.data(), part.doubt);
    }
    running_[c] = running;
  }

  void add_to_whole(size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const Row& row = rows_[i];
      pass_.objective += row.objective;
      pass_.distances += std::sqrt(std::abs(row.objective));
      pass_.objective_tolerance += row.noise + std::abs(row.objective) * roundoff_;
      single_objective_ += static_cast<float>(row.objective);
      pass_.least_exponent = std::min(pass_.least_exponent, row.exponent);
      pass_.near_ties += row.near_tie ? 1 : 0;
      if (row.wrong) pass_.wrong.push_back(static_cast<uint32_t>(first_ + i));
    }
  }

  Pass finish() {
    const size_t d = points_.d;
    const auto error = [](float single, double exact) {
      return exact > 0 ? std::abs(single / exact - 1) : 0;
    };
    for (size_t c = 0; c < k_; ++c) {
      const Running& running = running_[c];
      Cluster& cluster = pass_.clusters.emplace_back(running.counts);
      cluster.rows = running.rows.finish(model_.mean(c));
      cluster.doubt = running.doubt.finish(model_.mean(c));
      cluster.single_mass = running.single_mass;
      cluster.single_sums.assign(running.single_sums.begin(), running.single_sums.end());
      cluster.single_drift = error(running.single_mass, running.rows.mass);
      for (size_t j = 0; j < d && model_.is_mixture(); ++j) {
        cluster.single_drift =
            std::max(cluster.single_drift, error(running.single_squares[j], running.rows.squares[j * d + j]));
      }
    }
    pass_.objective_tolerance +=
        std::min(2 * std::abs(single_objective_ - pass_.objective), kMostDrift * std::abs(pass_.objective));
    const double to_scaled = model_.is_mixture() ? 1 : square(points_.unit);
    pass_.objective *= to_scaled;
    pass_.objective_tolerance *= to_scaled;
    pass_.single_objective = single_objective_ * to_scaled;
    pass_.distances *= points_.unit;
    return std::move(pass_);
  }

  const Points& points_;
  const Model& model_;
  std::span<const int32_t> claimed_;
  const Method& method_;
  size_t k_;
  size_t block_;
  double roundoff_ = sum_roundoff(static_cast<double>(points_.n));
  std::vector<Scorer> scorers_;
  Scorer noisiest_;             // has the largest of each term of the noise
  uint64_t first_ = 0;          // of the block in hand
  std::vector<Entry> entries_;  // of that block, a cluster at a time; blank between blocks
  std::vector<Row> rows_;
  std::vector<Running> running_;
  float single_objective_ = 0;
  Pass pass_;
};

}  // namespace

void Moments::merge(const Moments& other) {
  if (other.mass == 0) return;
  const size_t d = mean.size();
  const double share = other.mass / (mass + other.mass);
  for (size_t at = 0; at < scatter.size(); ++at) {
    const size_t i = scatter.size() == d ? at : at / d;
    scatter[at] +=
        other.scatter[at] + mass * share * (other.mean[i] - mean[i]) * (other.mean[at % d] - mean[at % d]);
  }
  for (size_t j = 0; j < d; ++j) mean[j] += share * (other.mean[j] - mean[j]);
  mass += other.mass;
}

void Cluster::add_sums(const Cluster& other) {
  rows.merge(other.rows);
  doubt.merge(other.doubt);
  for (size_t j = 0; j < single_sums.size(); ++j) single_sums[j] += other.single_sums[j];
}

void Cluster::add_sizes(const Cluster& other) {
  size += other.size;
  least_size += other.least_size;
  most_size += other.most_size;
}

Pass replay(const Points& points, const Claim& from, std::span<const int32_t> labels, const Method& method,
            const RowWatcher& watcher) {
  return Replayer(points, from, labels, method).run(watcher);
}

}  // namespace kstep::check
