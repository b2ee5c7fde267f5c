// The ways in which programs treat a cluster that has no rows.
#include "engine/check/diagnosis/empty_clusters.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/setting.h"
#include "engine/base/text.h"

namespace kstep::check {
namespace {

// faiss moves each half of a split cluster by this fraction of each coordinate.
constexpr double kSplitNudge = 1.0 / 1024;
// The halves of a split cluster lie within this many of its standard deviations, in each column.
constexpr double kSplitReach = 3;

enum class Reseeding { far_from_new_mean, far_from_old_mean, any_row };

// Moves each empty cluster to the row that the trace chose, if the rule allows that row, and otherwise to the
// rule's first choice. scikit-learn also takes the row out of the cluster that it had.
std::vector<ClusterSums> reseeded(const Transition& step, const ReplayedPass& pass, Reseeding rule,
                                  bool takes_row) {
  const Float64Points& points = step.points;
  const auto row = [&](uint64_t i) { return std::span(points.row(i), points.d); };
  std::vector<double> gaps(points.n, 1);
  for (uint64_t i = 0; i < points.n && rule != Reseeding::any_row; ++i) {
    const size_t own = pass.labels[i];
    gaps[i] = squared_distance(row(i), rule == Reseeding::far_from_old_mean ? step.before.model.mean(own)
                                                                            : pass.clusters[own].rows.mean);
  }
  std::vector<double> ranked = gaps;
  const auto empties =
      std::min<ptrdiff_t>(std::ranges::count(pass.clusters, 0, &ClusterSums::size), points.n);
  std::ranges::nth_element(ranked, ranked.begin() + empties - 1, std::greater());
  // Where too few rows lie off their means, rounding decides whether a cluster moves, and where to.
  const bool runs_out = ranked[empties - 1] < 1e-12;
  const double least_gap = runs_out ? 0 : ranked[empties - 1] * (1 - 1e-4);

  std::vector<ClusterSums> clusters = pass.clusters;
  std::vector<size_t> robbed;  // of their only row
  for (size_t c = 0; c < clusters.size(); ++c) {
    if (pass.clusters[c].size > 0) continue;
    std::pair<double, uint64_t> best{HUGE_VAL, points.n};
    for (uint64_t i = 0; i < points.n; ++i) {
      if (gaps[i] >= least_gap)
        best = std::min(best, {squared_distance(row(i), step.after.model.mean(c)), i});
    }
    const double stayed = squared_distance(step.before.model.mean(c), step.after.model.mean(c));
    if (best.second == points.n || (runs_out && stayed <= best.first)) continue;
    if (rule != Reseeding::any_row) gaps[best.second] = -1;
    clusters[c].rows.mean.assign(row(best.second).begin(), row(best.second).end());
    Moments& donor = clusters[pass.labels[best.second]].rows;
    if (takes_row && donor.mass < 2) robbed.push_back(pass.labels[best.second]);
    if (!takes_row || donor.mass < 2) continue;
    donor.mass -= 1;
    for (size_t j = 0; j < points.d; ++j) {
      clusters[pass.labels[best.second]].float32_sums[j] -= row(best.second)[j] - points.origin[j];
      donor.mean[j] += (donor.mean[j] - row(best.second)[j]) / donor.mass;
    }
  }
  // scikit-learn puts those at the data's mean or, in later versions, on the largest cluster.
  const std::vector<double> largest =
      std::ranges::max(clusters, {}, [](const ClusterSums& cluster) { return cluster.rows.mass; }).rows.mean;
  for (const size_t c : robbed) {
    std::vector<double>& mean = clusters[c].rows.mean;
    mean = std::ranges::min({mean, points.centre, largest}, {}, [&](const std::vector<double>& place) {
      return squared_distance(place, step.after.model.mean(c));
    });
  }
  return clusters;
}

// How far faiss may have moved a coordinate in so many splits.
double nudges(const Float64Points& points, size_t j, double value, size_t splits) {
  return 1.1 * kSplitNudge * static_cast<double>(splits) * std::abs(value - points.origin[j]);
}

// For each cluster, the empty ones that the trace has moved nearer to it than to any other. A cluster that
// near-ties may have emptied counts `with_tied`, if its mean is off.
std::vector<std::vector<size_t>> offshoots_of(const StepComparison& comparison, bool with_tied) {
  const Transition& step = comparison.step;
  const std::vector<ClusterSums>& clusters = comparison.pass.clusters;
  const size_t k = clusters.size();
  const auto is_empty = [&](size_t c) {
    return clusters[c].size == 0 ||
           (with_tied && clusters[c].least_size == 0 &&
            std::ranges::count(comparison.parameters.off, c, &Difference::cluster) > 0);
  };
  std::vector<std::vector<size_t>> offshoots(k);
  for (size_t c = 0; c < k; ++c) {
    if (!is_empty(c)) continue;
    const std::span<const double> traced = step.after.model.mean(c);
    std::pair<double, size_t> nearest{HUGE_VAL, k};
    for (size_t other = 0; other < k; ++other) {
      if (other != c && clusters[other].size > 0)
        nearest = std::min(nearest, {squared_distance(traced, clusters[other].rows.mean), other});
    }
    // One that has not moved may have been split off the same mean again.
    double reach = 0;
    for (size_t j = 0; j < traced.size(); ++j) reach += std::pow(nudges(step.points, j, traced[j], k), 2);
    const bool stays = std::ranges::equal(traced, step.before.model.mean(c)) && nearest.first > reach;
    if (nearest.second < k && !stays) offshoots[nearest.second].push_back(c);
  }
  return offshoots;
}

// Changes the prediction so that each empty cluster is split off the cluster beside which the trace puts it.
// That one may stay, or move the opposite way. If it is split several times, it may move by a nudge for each.
Prediction split(const StepComparison& comparison, Prediction prediction, bool with_tied) {
  const Transition& step = comparison.step;
  const ReplayedPass& pass = comparison.pass;
  const size_t d = step.points.d;
  const Model& traced = step.after.model;
  const std::vector<std::vector<size_t>> offshoots = offshoots_of(comparison, with_tied);
  for (size_t c = 0; c < offshoots.size(); ++c) {
    if (offshoots[c].empty()) continue;
    const Moments& rows = pass.clusters[c].rows;
    const auto offset = [&](size_t cluster, size_t j) { return traced.mean(cluster)[j] - rows.mean[j]; };
    const size_t first = offshoots[c][0];
    double opposite = 0;  // how far the split cluster moves back, as a multiple of its offshoot's offset
    for (size_t j = 0; j < d; ++j) opposite -= offset(c, j) * offset(first, j);
    opposite = std::max(0.0, opposite / squared_distance(traced.mean(first), rows.mean));
    for (size_t j = 0; j < d; ++j) {
      const double nudged = nudges(step.points, j, rows.mean[j], offshoots[c].size());
      double& tolerance = prediction.rounding.means[c * d + j];
      const double reach = tolerance + nudged + kSplitReach * std::sqrt(rows.squares(j) / rows.mass);
      for (const size_t empty : offshoots[c]) {
        prediction.model.means[empty * d + j] = rows.mean[j] + std::clamp(offset(empty, j), -reach, reach);
      }
      if (offshoots[c].size() > 1) {
        tolerance += nudged;
      } else {
        prediction.model.means[c * d + j] -= std::clamp(opposite * offset(first, j), -reach, reach);
        tolerance = 2 * tolerance + (pass.near_ties > 0 ? nudged : nudged / 100);
      }
    }
  }
  return prediction;
}

}  // namespace

void choose_empty_policy(StepComparison& comparison, const Declared& declared) {
  const Transition& step = comparison.step;
  const ReplayedPass& pass = comparison.pass;
  const auto try_split = [&](const Prediction& unsplit) {
    if (!comparison.try_prediction(split(comparison, unsplit, false)) &&
        !comparison.try_prediction(split(comparison, unsplit, true)))
      return;
    comparison.note_convention("an empty cluster is filled by splitting another", "",
                               declared.empty.has_value());
  };
  if (empty_clusters(pass).empty()) {
    if (comparison.parameters.match == Match::off && pass.near_ties > 0) try_split(comparison.prediction);
    return;
  }
  const auto moved = [&](Reseeding rule, bool takes_row) {
    return predict(step, reseeded(step, pass, rule, takes_row), comparison.update);
  };
  const Prediction kept = comparison.prediction;
  if (declared.empty == EmptyPolicy::farthest)
    comparison.set_prediction(moved(Reseeding::far_from_new_mean, false));
  if (comparison.parameters.match != Match::off) return;
  const Prediction expected = comparison.prediction;
  if (comparison.try_prediction(kept))
    return comparison.note_convention("an empty cluster stays put", mention(Setting::empty, "keep"), true);
  for (const Reseeding rule : {Reseeding::far_from_new_mean, Reseeding::far_from_old_mean}) {
    if (!comparison.try_prediction(moved(rule, false)) && !comparison.try_prediction(moved(rule, true)))
      continue;
    if (declared.empty == EmptyPolicy::farthest) return;
    return comparison.note_convention("an empty cluster moves to the farthest row",
                                      mention(Setting::empty, "farthest"), declared.empty.has_value());
  }
  Prediction at_origin = kept;
  for (size_t at = 0; at < kept.model.means.size(); ++at) {
    if (pass.clusters[at / comparison.step.points.d].size == 0)
      at_origin.model.means[at] = comparison.step.points.origin[at % comparison.step.points.d];
  }
  // A cluster that is split off a mean at the origin lands there too.
  bool has_mean_at_origin = false;
  for (size_t c = 0; c < pass.clusters.size(); ++c) {
    const bool is_at_origin = squared_distance(step.after.model.mean(c), step.points.origin) < 1e-20;
    has_mean_at_origin = has_mean_at_origin || (pass.clusters[c].size > 0 && is_at_origin);
  }
  if (!has_mean_at_origin && comparison.try_prediction(at_origin)) {
    comparison.set_prediction(expected);
    comparison.fault =
        Diagnosis{{"empty-to-origin", empty_clusters(pass) + ", and went to the origin",
                   "Where a count is zero, keep the old mean or move it to a row.", Half::update}};
  } else if (comparison.try_prediction(moved(Reseeding::any_row, false))) {
    comparison.note_convention("an empty cluster moves to some row", "", declared.empty.has_value());
  } else {
    try_split(kept);
  }
}

std::string empty_clusters(const ReplayedPass& pass) {
  std::vector<size_t> empty;
  for (size_t c = 0; c < pass.clusters.size(); ++c) {
    if (pass.clusters[c].rows.mass < kEmptyMass) empty.push_back(c);
  }
  if (empty.size() == 1) return fmt::format("cluster {} is empty", empty[0]);
  return empty.empty()
             ? ""
             : fmt::format("cluster {} and {} are empty", empty[0], counted(empty.size() - 1, "other"));
}

}  // namespace kstep::check
