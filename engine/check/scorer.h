// What a row costs in a cluster, and how far float32 could move that cost. For replay.cpp's inner loop.
#pragma once

#include "engine/check/replay.h"

namespace kstep::check {

// |x|² - 2 x·c + |c|² cancels. Its error is allowed up to these shares of the data's variance.
constexpr double kUsualCancellation = 1e-3;
constexpr double kMostCancellation = 0.1;

inline double square(double x) { return x * x; }

// A row's cost in one cluster is `scale * q + base`, where q is its squared distance, whitened in a mixture.
// Rounding may move the cost by `per_root * √q + per_square * q + least`.
struct Scorer {
  double noise(double q) const { return per_root * std::sqrt(q) + per_square * q + least; }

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

inline Scorer scorer_of(const Points& points, const Claim& from, size_t c, const Method& method) {
  const size_t d = points.d;
  const Model& model = from.model;
  Scorer scorer{model.mean(c)};
  std::vector<double> precision(d, 1);  // the diagonal of the inverse covariance
  const double roundoff = 1.5 * (3 + std::sqrt(static_cast<double>(d)));  // of a sum over the columns
  scorer.per_square = 2 * roundoff * kSingleRoundoff;
  if (model.is_mixture()) {
    Whitening whitening = whitening_of(model, c);
    scorer.whitening = std::move(whitening.matrix);
    scorer.scale = 0.5;
    scorer.base = static_cast<double>(d) * (kLogTwoPi / 2 + std::log(points.unit)) -
                  (method.weights ? model.log_weight(c) : 0) -
                  (method.log_determinant ? whitening.log_determinant : 0);
    double looseness = 0;  // the covariance's own uncertainty, as a share of it in its narrowest direction
    for (size_t j = 0; j < d; ++j) {
      precision[j] = 0;
      for (size_t i = j; i < d; ++i) precision[j] += square(scorer.whitening[i * d + j]);
      looseness +=
          precision[j] * (from.blur.covariance(c, j, j) + 2 * kSingleRoundoff * model.covariance(c, j, j));
    }
    scorer.per_square += looseness;
    scorer.least = looseness + 4 * kSingleRoundoff * std::abs(scorer.base) +
                   std::min(1.0, from.blur.weights[c] / std::max(model.weights[c], 1e-300));
  }
  double moved = 0;  // squared: how far the program's mean, or a row near it, may lie from ours
  double single_size = 0;
  double size = 0;  // squared, from the origin
  double variance = 0;
  for (size_t j = 0; j < d; ++j) {
    const double reach = from.reach(j, scorer.mean[j]);
    moved += precision[j] * square(from.blur.mean(c)[j] + 2 * kSingleRoundoff * reach);
    single_size += precision[j] * square(reach);
    size += precision[j] * square(scorer.mean[j] - points.zero[j]);
    variance += precision[j] * square(points.deviation[j]);
  }
  if (method.distance == Distance::cosine) {
    scorer.least = 4 * (roundoff * kSingleRoundoff + std::sqrt(moved / std::max(size, 1e-300)));
    return scorer;
  }
  if (method.distance == Distance::manhattan) moved *= static_cast<double>(d);
  scorer.per_root = 2 * scorer.scale * std::sqrt(moved);
  const double cancellation = roundoff * (kSingleRoundoff * single_size + kDoubleRoundoff * size);
  const double allowed = (from.is_lenient ? kMostCancellation : kUsualCancellation) * variance;
  scorer.least += scorer.scale * (moved + std::min(cancellation, allowed));
  return scorer;
}

inline double other_squared_distance(const Points& points, const double* x, const double* mean,
                                     Distance distance) {
  double length = 0;
  double xx = 0;
  double xm = 0;
  double mm = 0;
  for (size_t j = 0; j < points.d; ++j) {
    const double gap = std::abs(x[j] - mean[j]);
    length = distance == Distance::chebyshev ? std::max(length, gap) : length + gap;
    xx += square(x[j] - points.zero[j]);
    xm += (x[j] - points.zero[j]) * (mean[j] - points.zero[j]);
    mm += square(mean[j] - points.zero[j]);
  }
  if (distance != Distance::cosine) return square(length);
  return xx > 0 && mm > 0 ? std::max(0.0, 2 - 2 * xm / std::sqrt(xx) / std::sqrt(mm)) : 2;
}

}  // namespace kstep::check
