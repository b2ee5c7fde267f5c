// The cost of assigning a row to a cluster, and how far float32 could move that cost. It is a header so that
// replay.cpp can inline it.
#pragma once

#include "engine/check/replay/replay.h"

namespace kstep::check {

// The expansion |x|² - 2 x·c + |c|² loses digits by cancellation. Its error is allowed up to these fractions
// of the data's variance: the first usually, and the second in a lenient comparison.
constexpr double kUsualCancellation = 1e-3;
constexpr double kMostCancellation = 0.1;

inline double square(double x) { return x * x; }

// A row's cost in one cluster is `scale * q + base`, where q is its squared distance, whitened in a mixture.
// Rounding may move the cost by `per_root * √q + per_square * q + least`.
struct ClusterCost {
  double error_bound(double q) const { return per_root * std::sqrt(q) + per_square * q + least; }

  double squared_whitened(const double* x) const {
    double q = 0;
    for (size_t i = 0; i < mean.size(); ++i) {
      double z = 0;
      for (size_t j = 0; j <= i; ++j) z += whitening[i * mean.size() + j] * (x[j] - mean[j]);
      q += z * z;
    }
    return q;
  }

  std::span<const double> mean;
  Matrix whitening;
  double scale = 1;
  double base = 0;
  double per_root = 0;
  double per_square = 0;
  double least = 0;
};

inline ClusterCost cluster_cost_of(const Float64Points& points, const TracedState& from, size_t c,
                                   const AssignRule& assign_rule) {
  const size_t d = points.d;
  const Model& model = from.model;
  ClusterCost cost{model.mean(c)};
  std::vector<double> precision(d, 1);  // the diagonal of the inverse covariance
  const double roundoff = 1.5 * (3 + std::sqrt(static_cast<double>(d)));  // of a sum over the columns
  cost.per_square = 2 * roundoff * kFloat32Roundoff;
  if (model.is_mixture()) {
    Whitening whitening = whitening_of(model, c);
    cost.whitening = std::move(whitening.matrix);
    cost.scale = 0.5;
    cost.base = static_cast<double>(d) * (kLogTwoPi / 2 + std::log(points.unit)) -
                (assign_rule.weights ? model.log_weight(c) : 0) -
                (assign_rule.log_determinant ? whitening.log_determinant : 0);
    double covariance_error = 0;  // the covariance's relative uncertainty, in its narrowest direction
    for (size_t j = 0; j < d; ++j) {
      precision[j] = 0;
      for (size_t i = j; i < d; ++i) precision[j] += square(cost.whitening[i * d + j]);
      covariance_error += precision[j] * (from.uncertainty.covariance(c, j, j) +
                                          2 * kFloat32Roundoff * model.covariance(c, j, j));
    }
    cost.per_square += covariance_error;
    cost.least = covariance_error + 4 * kFloat32Roundoff * std::abs(cost.base) +
                 std::min(1.0, from.uncertainty.weights[c] / std::max(model.weights[c], 1e-300));
  }
  double moved = 0;  // the squared distance by which the program's mean or rows may differ from ours
  double float32_size = 0;
  double size = 0;  // the mean's squared distance from the origin
  double variance = 0;
  for (size_t j = 0; j < d; ++j) {
    const double magnitude = from.magnitude(j, cost.mean[j]);
    moved += precision[j] * square(from.uncertainty.mean(c)[j] + 2 * kFloat32Roundoff * magnitude);
    float32_size += precision[j] * square(magnitude);
    size += precision[j] * square(cost.mean[j] - points.origin[j]);
    variance += precision[j] * square(points.deviation[j]);
  }
  if (assign_rule.distance == Distance::cosine) {
    cost.least = 4 * (roundoff * kFloat32Roundoff + std::sqrt(moved / std::max(size, 1e-300)));
    return cost;
  }
  if (assign_rule.distance == Distance::manhattan) moved *= static_cast<double>(d);
  cost.per_root = 2 * cost.scale * std::sqrt(moved);
  const double cancellation = roundoff * (kFloat32Roundoff * float32_size + kFloat64Roundoff * size);
  const double allowed = (from.is_lenient ? kMostCancellation : kUsualCancellation) * variance;
  cost.least += cost.scale * (moved + std::min(cancellation, allowed));
  return cost;
}

// The square of a distance that is not Euclidean. For cosine it is the squared distance between unit vectors.
inline double other_squared_distance(const Float64Points& points, const double* x, const double* mean,
                                     Distance distance) {
  double length = 0;
  double xx = 0;
  double xm = 0;
  double mm = 0;
  for (size_t j = 0; j < points.d; ++j) {
    const double gap = std::abs(x[j] - mean[j]);
    length = distance == Distance::chebyshev ? std::max(length, gap) : length + gap;
    xx += square(x[j] - points.origin[j]);
    xm += (x[j] - points.origin[j]) * (mean[j] - points.origin[j]);
    mm += square(mean[j] - points.origin[j]);
  }
  if (distance != Distance::cosine) return square(length);
  return xx > 0 && mm > 0 ? std::max(0.0, 2 - 2 * xm / std::sqrt(xx) / std::sqrt(mm)) : 2;
}

}  // namespace kstep::check
