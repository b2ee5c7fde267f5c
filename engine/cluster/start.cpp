// The ways to choose the first means.
#include "engine/cluster/start.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.h"

namespace kstep {
namespace {

using Points = std::vector<uint32_t>;

Model means_at(const Dataset& data, const Points& points) {
  Model model{data.d()};
  for (const uint32_t point : points) {
    const std::vector<double> values = data.exact_point(point);
    model.means.insert(model.means.end(), values.begin(), values.end());
  }
  return model;
}

// Adds points that are not yet among `points`, at random, until there are k.
void fill_at_random(Points& points, const Start& start, uint64_t n) {
  for (uint64_t draw = 0; points.size() < start.k; ++draw) {
    const auto point = static_cast<uint32_t>(start.random.below(draw, n));
    if (std::find(points.begin(), points.end(), point) == points.end()) points.push_back(point);
  }
}

// The candidate that would leave the lowest inertia; the earliest on a tie.
uint32_t greedy_choice(const Points& candidates, MinDistances& min_distances, const Dataset& data) {
  if (candidates.size() == 1) return candidates[0];
  const std::vector<double> totals = min_distances.totals_with(means_at(data, candidates));
  size_t best = 0;
  for (size_t i = 1; i < totals.size(); ++i) {
    if (totals[i] < totals[best] * (1 - kTieShare)) best = i;
  }
  return candidates[best];
}

// k-means++ and farthest-first, in which each next centroid is far from those before it. As in scikit-learn,
// k-means++ is greedy: it draws 2 + log k candidates for each centroid, and keeps the best.
Points spread_out(const Start& start, FitContext& fit_context) {
  const bool is_draw = start.method == Start::Method::kmeans_plus_plus;
  const size_t trials = is_draw ? 2 + static_cast<size_t>(std::log(static_cast<double>(start.k))) : 1;
  fit_context.progress.begin(fit_context.label + "Choosing the first centroids", start.k);
  Points points{static_cast<uint32_t>(start.random.below(0, fit_context.data.n()))};
  const std::unique_ptr<MinDistances> min_distances = fit_context.backend.min_distances();
  while (points.size() < start.k) {
    fit_context.progress.advance();
    min_distances->lower(fit_context.data.exact_point(points.back()));
    const Points candidates =
        min_distances->sample_points({is_draw, start.random.branch(points.size())}, trials);
    if (candidates.empty()) break;  // fewer distinct points than clusters
    points.push_back(greedy_choice(candidates, *min_distances, fit_context.data));
  }
  fill_at_random(points, start, fit_context.data.n());
  return points;
}

uint32_t point_in_row(const Dataset& data, uint64_t row) {
  if (row >= data.table().rows) {
    throw InputError(
        fmt::format("the start names row {}, but the rows run from 0 to {}. Choose one of those.", row,
                    data.table().rows - 1));
  }
  const std::optional<uint64_t> point = data.point_of(row);
  if (!point) {
    throw InputError(fmt::format("the start names row {}, which {} and is skipped. Choose another.", row,
                                 data.why_skipped(row)));
  }
  return static_cast<uint32_t>(*point);
}

Model chosen_means(const Start& start, FitContext& fit_context) {
  const Dataset& data = fit_context.data;
  if (start.method == Start::Method::model) return start.model;
  require_rows(start.k, data);
  Points points;
  switch (start.method) {
    case Start::Method::random: fill_at_random(points, start, data.n()); break;
    case Start::Method::first:
      for (uint32_t i = 0; i < start.k; ++i) points.push_back(i);
      break;
    case Start::Method::spaced:
      for (uint64_t i = 0; i < start.k; ++i) points.push_back(static_cast<uint32_t>(i * data.n() / start.k));
      break;
    case Start::Method::rows:
      for (const uint64_t row : start.rows) points.push_back(point_in_row(data, row));
      break;
    default: points = spread_out(start, fit_context);
  }
  return means_at(data, points);
}

}  // namespace

void require_rows(size_t k, const Dataset& data) {
  if (k <= data.n()) return;
  throw InputError(fmt::format("k is {}, but the data has only {} usable row{}. Choose a k of at most {}.", k,
                               data.n(), data.n() == 1 ? "" : "s", data.n()));
}

Model with_circles(const Model& model, double deviation, const Dataset& data) {
  double variance = std::pow(deviation / data.unit(), 2);
  if (deviation == 0) {
    for (const Feature& feature : data.features())
      variance += feature.variance / static_cast<double>(data.d());
    if (variance == 0) variance = 1;  // all rows are the same
  }
  Model mixture = model.centres();
  mixture.weights.assign(model.k(), 1 / static_cast<double>(model.k()));
  mixture.covariances.assign(model.means.size(), variance);
  mixture.diagonal = true;
  return mixture;
}

Model choose_start(const Start& start, FitContext& fit_context) {
  const Model model = chosen_means(start, fit_context);
  return start.circles ? with_circles(model, *start.circles, fit_context.data) : model;
}

}  // namespace kstep
