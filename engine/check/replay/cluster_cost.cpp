// Works out a cluster's cost, and bounds its error, from a record of the trace.
#include "engine/check/replay/cluster_cost.h"

#include <utility>

#include "engine/data/linalg.h"

namespace kstep::check {
namespace {

// The expansion |x|² - 2 x·c + |c|² loses digits by cancellation. Its error is allowed up to these fractions
// of the data's variance: the first usually, and the second in a lenient comparison.
constexpr double kUsualCancellation = 1e-3;
constexpr double kMostCancellation = 0.1;

// In a trace with float64's digits, the usual allowance is also at most this many nats. Otherwise the tiny
// variance of a constant column would excuse any responsibilities.
constexpr double kUsualLogDensityError = 0.02;

// The diagonal of the inverse covariance.
std::vector<double> precisions_of(const Matrix& whitening, size_t d) {
  std::vector<double> precisions(d);
  for (size_t at = 0; at < d * d; ++at) precisions[at % d] += square(whitening[at]);
  return precisions;
}

// The whitening of a program that has another matrix in its exponent than the inverse covariance.
Matrix wrong_whitening(const Float64Points& points, const Model& model, size_t c, const Matrix& right,
                       Precision precision) {
  const size_t d = points.d;
  Matrix matrix(d * d);
  if (precision != Precision::covariance) {
    for (size_t j = 0; j < d; ++j) {
      matrix[j * d + j] =
          precision == Precision::identity ? points.unit : 1 / std::sqrt(model.covariance(c, j, j));
    }
    return matrix;
  }
  // Leaving the covariance as it is amounts to inverting its inverse, in the program's own units.
  matrix = invert_positive(model.covariance(c), d).value();
  for (double& value : matrix) value /= square(square(points.unit));
  const std::optional<Matrix> lower = cholesky(matrix, d);
  return lower ? invert_lower(*lower, d) : right;
}

// The whitening of component `c`, after `added` is added to each of its variances.
Whitening regularised_whitening(const Model& model, size_t c, double added) {
  if (added == 0) return whitening_of(model, c);
  Model wider = model;
  for (size_t j = 0; j < model.d; ++j) wider.covariances[(c * model.d + j) * model.d + j] += added;
  return whitening_of(wider, c);
}

// Makes `cost` the negated log density of component `c`.
void set_density(ClusterCost& cost, const Float64Points& points, const TracedState& from, size_t c,
                 const AssignRule& rule) {
  const Model& model = from.model;
  const auto d = static_cast<double>(points.d);
  Whitening whitening = regularised_whitening(model, c, rule.added_variance / square(points.unit));
  // A weight that is printed as 0.00 may be anything below 0.005.
  const double weight_error = from.uncertainty.weights[c];
  const double weight = std::max(model.weights[c], weight_error > 1e-7 ? weight_error : 1e-300);
  cost.scale = rule.exponent_factor / 2;
  cost.base = d * kLogTwoPi / 2 - rule.weight_power * std::log(weight) +
              rule.determinant_power * (d * std::log(points.unit) - whitening.log_determinant);

  double covariance_error = 0;  // the covariance's relative uncertainty, in its narrowest direction
  const std::vector<double> precisions = precisions_of(whitening.matrix, points.d);
  for (size_t j = 0; j < points.d; ++j) {
    covariance_error += precisions[j] * (from.uncertainty.covariance(c, j, j) +
                                         2 * kFloat32Roundoff * model.covariance(c, j, j));
  }
  // Rounding that takes most of a variance away has more than a linear effect on its inverse.
  covariance_error /= std::max(1 - covariance_error, 0.1);
  cost.per_square = (cost.per_square + covariance_error) * std::max(1.0, std::abs(rule.exponent_factor));
  cost.least = covariance_error + 4 * kFloat32Roundoff * std::abs(cost.base) -
               std::log1p(-std::min(0.99, weight_error / weight));
  cost.whitening = rule.precision == Precision::inverse
                       ? std::move(whitening.matrix)
                       : wrong_whitening(points, model, c, whitening.matrix, rule.precision);
}

}  // namespace

ClusterCost cluster_cost_of(const Float64Points& points, const TracedState& from, size_t c,
                            const AssignRule& assign_rule) {
  const size_t d = points.d;
  const bool mixture = from.model.is_mixture();
  ClusterCost cost{from.model.mean(c)};
  const double roundoff = 1.5 * (3 + std::sqrt(static_cast<double>(d)));  // of a sum over the columns
  cost.per_square = 2 * roundoff * kFloat32Roundoff;
  if (mixture) set_density(cost, points, from, c, assign_rule);
  const std::vector<double> precision =
      mixture ? precisions_of(cost.whitening, d) : std::vector<double>(d, 1);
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
  cost.per_root = 2 * std::abs(cost.scale) * std::sqrt(moved);
  const double cancellation = roundoff * (kFloat32Roundoff * float32_size + kFloat64Roundoff * size);
  double allowed = (from.is_lenient ? kMostCancellation : kUsualCancellation) * variance;
  if (mixture && !from.is_lenient && !from.digits.means.is_float32())
    allowed = std::min(allowed, kUsualLogDensityError);
  cost.least += std::abs(cost.scale) * (moved + std::min(cancellation, allowed));
  return cost;
}

}  // namespace kstep::check
