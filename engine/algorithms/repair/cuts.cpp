// Finds, from a sample of a cluster's points, the plane that best cuts the cluster in two.
#include "engine/algorithms/repair/cuts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/data/linalg.h"

namespace kstep {
namespace {

using Vector = std::vector<double>;

// The points' offsets from their mean, from which one principal axis after another is taken out.
class Residuals {
 public:
  explicit Residuals(const PointList& points) : count_(points.size()), d_(points[0].size()) {
    const Vector mean = mean_of(points);
    values_.reserve(count_ * d_);
    for (const std::span<const double> point : points) {
      for (size_t j = 0; j < d_; ++j) values_.push_back(point[j] - mean[j]);
    }
  }

  // Returns each point's coordinate along the next axis, or nothing if no variance is left. The axis comes
  // from power iteration, which costs little in any number of columns and need not be exact.
  Vector take_axis() {
    constexpr int kIterations = 5;
    Vector coordinates(count_);
    for (size_t i = 0; i < count_; ++i) coordinates[i] = dot(row(i), row(i));
    const std::span<double> farthest =
        row(static_cast<size_t>(std::ranges::max_element(coordinates) - coordinates.begin()));
    Vector axis(farthest.begin(), farthest.end());
    for (int iteration = 0;; ++iteration) {
      const double length = std::sqrt(dot(axis, axis));
      if (!(length > 0)) return {};
      for (double& value : axis) value /= length;
      for (size_t i = 0; i < count_; ++i) coordinates[i] = dot(row(i), axis);
      if (iteration == kIterations) break;
      std::ranges::fill(axis, 0);
      for (size_t i = 0; i < count_; ++i) add_multiple(axis, coordinates[i], row(i));
    }
    for (size_t i = 0; i < count_; ++i) add_multiple(row(i), -coordinates[i], axis);
    return coordinates;
  }

 private:
  std::span<double> row(size_t i) { return {&values_[i * d_], d_}; }

  size_t count_;
  size_t d_;
  Vector values_;
};

struct Moments {
  explicit Moments(std::span<const double> values)
      : count(static_cast<double>(values.size())),
        mean(std::accumulate(values.begin(), values.end(), 0.0) / count) {
    for (const double value : values) variance += (value - mean) * (value - mean) / count;
  }

  double count;
  double mean;
  double variance = 0;
};

double variance_between(const Moments& a, const Moments& b) {
  return a.count * b.count * std::pow((a.mean - b.mean) / (a.count + b.count), 2);
}

// Exact 2-means on a line: how many of the values, which are ascending and have a mean of zero, belong below
// the cut. It is 0 if there is no cut.
size_t count_below_cut(const Vector& sorted, size_t fewest) {
  size_t best = 0;
  double most = 0;
  double sum = 0;
  for (size_t count = 1; count + fewest <= sorted.size(); ++count) {
    sum += sorted[count - 1];
    const double between = sum * sum / static_cast<double>(count * (sorted.size() - count));
    if (count >= fewest && sorted[count] > sorted[count - 1] && between > most) {
      best = count;
      most = between;
    }
  }
  return best;
}

// The mean log-likelihood of the values under the two halves' Gaussians, less that under a single one.
double likelihood_gain(const Vector& values, std::array<Moments, 2> halves) {
  const Moments whole(values);
  for (Moments& half : halves) half.variance += 1e-3 * whole.variance;  // or repeated values would always win
  double sum = 0;
  for (const double value : values) {
    double density = 1e-300;
    for (const Moments& half : halves) {
      density += half.count / whole.count * std::sqrt(whole.variance / half.variance) *
                 std::exp(-(value - half.mean) * (value - half.mean) / half.variance / 2);
    }
    sum += std::log(density);
  }
  return sum / whole.count + 0.5;
}

}  // namespace

Vector mean_of(const PointList& points) {
  Vector mean(points[0].size());
  for (const std::span<const double> point : points) add_multiple(mean, 1, point);
  for (double& value : mean) value /= static_cast<double>(points.size());
  return mean;
}

Cut best_cut(const PointList& points, CutCriterion criterion, size_t fewest) {
  // Two parallel streaks are told apart across their longest axis, so the likelihood needs further axes.
  constexpr size_t kAxesForLikelihood = 4;
  Cut best;
  if (points.size() < 2 * fewest) return best;
  Residuals residuals(points);
  const size_t axes =
      criterion == CutCriterion::variance ? 1 : std::min(kAxesForLikelihood, points[0].size());
  for (size_t axis = 0; axis < axes; ++axis) {
    const Vector coordinates = residuals.take_axis();
    Vector sorted = coordinates;
    std::ranges::sort(sorted);
    const size_t below = count_below_cut(sorted, fewest);
    if (below == 0) continue;
    const Moments low{std::span(sorted).first(below)};
    const Moments high{std::span(sorted).subspan(below)};
    const double gain = criterion == CutCriterion::variance ? variance_between(low, high)
                                                            : likelihood_gain(sorted, {low, high});
    if (!best.halves[0].empty() && gain <= best.gain) continue;
    best = {.gain = gain};
    for (size_t i = 0; i < points.size(); ++i) {
      const bool is_in_larger = (coordinates[i] < sorted[below]) == (low.count >= high.count);
      best.halves[is_in_larger ? 0 : 1].push_back(points[i]);
    }
  }
  return best;
}

double separation_of(const PointList& a, const PointList& b) {
  if (a.empty() || b.empty()) return 0;
  Vector axis = mean_of(a);
  add_multiple(axis, -1, mean_of(b));
  const auto along_axis = [&](const PointList& points) {
    Vector coordinates(points.size());
    std::ranges::transform(points, coordinates.begin(),
                           [&](std::span<const double> x) { return dot(x, axis); });
    return Moments(coordinates);
  };
  const Moments first = along_axis(a);
  const Moments second = along_axis(b);
  const double between = variance_between(first, second);
  const double within =
      (first.count * first.variance + second.count * second.variance) / (first.count + second.count);
  return between > 0 ? between / (between + within) : 0;
}

}  // namespace kstep
