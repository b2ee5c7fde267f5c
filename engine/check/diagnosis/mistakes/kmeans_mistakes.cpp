// Mistakes in the distances, labels and sums of k-means.
#include <fmt/format.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/check/diagnosis/mistakes/families.h"

namespace kstep::check {
namespace {

void add_in_float32(Prediction& prediction, const StepContext& context, bool counts_too) {
  const Float64Points& points = context.step.points;
  for (size_t at = 0; at < prediction.model.means.size(); ++at) {
    const ClusterSums& now = context.right.clusters[at / points.d];
    if (now.rows.mass < kEmptyMass) continue;
    const size_t j = at % points.d;
    const double mean =
        points.origin[j] + now.float32_sums[j] / (counts_too ? now.float32_mass : now.rows.mass);
    prediction.rounding.means[at] +=
        std::abs(mean - prediction.model.means[at]) / 4;  // atomics add in another order
    prediction.model.means[at] = mean;
  }
}

// Of an even number of rows, anything between the middle two will do.
void take_medians(Prediction& prediction, const StepContext& context) {
  const Float64Points& points = context.step.points;
  for (size_t j = 0; j < points.d; ++j) {
    std::vector<std::vector<double>> columns(prediction.model.k());
    for (uint64_t i = 0; i < points.n; ++i) columns[context.right.labels[i]].push_back(points.row(i)[j]);
    for (size_t c = 0; c < columns.size(); ++c) {
      std::vector<double>& values = columns[c];
      if (values.empty()) continue;
      const auto upper = values.begin() + std::ssize(values) / 2;
      std::ranges::nth_element(values, upper);
      const double lower = values.size() % 2 == 1 ? *upper : *std::max_element(values.begin(), upper);
      prediction.model.means[c * points.d + j] =
          std::clamp(context.step.after.model.mean(c)[j], lower, *upper);
    }
  }
}

}  // namespace

Candidates wrong_distances(const StepContext& context) {
  Candidates candidates;
  const auto add = [&](const char* cause, const std::string& words, const AssignRule& rule) {
    candidates.push_back(
        {.cause = cause,
         .message = "the means match " + words,
         .remedy = rule.skipped_cluster
                       ? "Check the bounds of the loop over the clusters."
                       : "Assign each row to the mean with the least sum of squared differences.",
         .half = Half::assignment,
         .assign_rule = rule});
  };
  const Model& model = context.step.before.model;
  if (model.d > 1) {
    add("wrong-distance", "assigning rows by Manhattan distance", {.distance = Distance::manhattan});
    add("wrong-distance", "assigning rows by cosine distance", {.distance = Distance::cosine});
    add("wrong-distance", "assigning rows by Chebyshev distance", {.distance = Distance::chebyshev});
  }
  add(kUnknownCause, "assigning each row to its farthest mean", {.distance = Distance::negated});
  add(kUnknownCause, "assigning rows by the largest dot product, without the mean's squared length",
      {.distance = Distance::dot_product});
  add(kUnknownCause, "distances that lack the 2 of |x|² - 2 x·c + |c|²",
      {.distance = Distance::single_cross_term});
  if (model.d > 1) {
    add(kUnknownCause, "distances that leave out the last column",
        {.distance = Distance::without_last_column});
    add(kUnknownCause, "distances that leave out the first column",
        {.distance = Distance::without_first_column});
    add(kUnknownCause, "distances that add up the differences before they are squared",
        {.distance = Distance::summed_differences});
  }
  if (model.d > 2)
    add(kUnknownCause, "distances in the first column alone", {.distance = Distance::first_column});
  if (model.k() > 1) {
    add(kUnknownCause, "never giving a row to the last cluster", {.skipped_cluster = model.k() - 1});
    add(kUnknownCause, "never giving a row to the first cluster", {.skipped_cluster = 0});
  }
  return candidates;
}

Candidates wrapped_labels(const StepContext& context) {
  const std::vector<ClusterSums>& clusters = context.right.clusters;
  std::pair<double, size_t> best{HUGE_VAL, 0};
  for (size_t m = 2; m < clusters.size(); ++m) {
    double misfit = 0;
    for (size_t c = 0; c < m; ++c) {
      Moments merged = clusters[c].rows;
      for (size_t other = c + m; other < clusters.size(); other += m) merged.merge(clusters[other].rows);
      if (merged.mass > 0) misfit += squared_distance(merged.mean, context.step.after.model.mean(c));
    }
    best = std::min(best, {misfit, m});
  }
  if (best.second == 0) return {};
  return {{.cause = "labels-wrapped",
           .message = fmt::format("the means match labels taken modulo {}", best.second),
           .remedy = "Look for a type, a mask or an array that is too narrow for k.",
           .half = Half::assignment,
           .assign_rule = {.wrap = best.second}}};
}

Candidates one_cluster(const StepContext& context) {
  const Float64Points& points = context.step.points;
  const Model& traced = context.step.after.model;
  std::pair<double, size_t> nearest{HUGE_VAL, 0};
  for (size_t c = 0; c < traced.k(); ++c) {
    const double distance = squared_distance(points.centre, traced.mean(c));
    if (distance < nearest.first) nearest = {distance, c};
  }
  return {{.cause = kUnknownCause,
           .message = fmt::format("the means match giving every row to cluster {}", nearest.second),
           .remedy = "Check that each distance is summed from zero, that the least so far starts above any "
                     "distance, and that the labels are stored.",
           .half = Half::assignment,
           .assign_rule = {.tail = points.n, .tail_cluster = static_cast<int>(nearest.second)}}};
}

Candidates saturated_sums(const StepContext& /*context*/) {
  Candidates candidates;
  for (const bool counts_too : {false, true}) {
    candidates.push_back(
        {.cause = "sum-saturated",
         .message = "the means match float32 sums that grew too large to take in their terms",
         .remedy = "Add in double, or in blocks, or add offsets from the old mean.",
         .half = Half::update,
         .change_update = [=](Prediction& prediction, const StepContext& at) {
           add_in_float32(prediction, at, counts_too);
         }});
  }
  return candidates;
}

Candidates medians(const StepContext& context) {
  // In small clusters the middle two rows leave room for almost any mean.
  if (context.step.points.n < 10 * context.right.clusters.size()) return {};
  return {{.cause = kUnknownCause,
           .message = "the means match the medians of their clusters",
           .remedy = "Divide each cluster's sum by its count.",
           .half = Half::update,
           .change_update = take_medians}};
}

}  // namespace kstep::check
