// Predicts an update and its tolerances. docs/checking.md derives the tolerances.
#include "engine/check/replay/prediction.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "engine/base/text.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;

// A float64 error as a fraction of the same error in float32, with a margin of 16.
constexpr double kFloat64Fraction = 16 * kFloat64Roundoff / kFloat32Roundoff;

// scikit-learn adds ten epsilons to each mass.
constexpr double kMassGuard = 20 * kFloat32Roundoff;

// A larger variance that several entries share is more likely a start that was never updated.
constexpr double kMostVarianceFloor = 0.05;

// Fills in one cluster of a prediction.
class ClusterPredictor {
 public:
  ClusterPredictor(const Transition& step, const ClusterSums& cluster, size_t c)
      : step_(step),
        cluster_(cluster),
        rows_(cluster.rows),
        c_(c),
        d_(step.points.d),
        mixture_(step.before.model.is_mixture()),
        mass_(std::max(rows_.mass, mixture_ ? kEmptyMass : 1)),
        sure_mass_(std::max(mass_ - cluster.ambiguous.mass, mixture_ ? mass_ / 2 : 1)),
        terms_(mixture_ ? static_cast<double>(step.points.n) : mass_),
        roundoff_(sum_roundoff(terms_) + (mixture_ ? kMassGuard / mass_ : 0)),
        float64_roundoff_(kFloat64Roundoff * (16 + terms_ + 32 / mass_)),
        drift_(std::min(2 * cluster.float32_drift +
                            (step.after.is_lenient && step.points.repeats ? kFloat32Roundoff * mass_ / 2 : 0),
                        kMostDrift)) {}

  void mean(Prediction& prediction) const {
    for (size_t j = 0; j < d_; ++j) {
      const size_t at = c_ * d_ + j;
      const double origin = step_.points.origin[j];
      prediction.model.means[at] = rows_.mean[j];
      double& exact = prediction.exact.means[at];
      exact += float64_roundoff_ * (std::abs(origin) + std::abs(step_.points.centre[j]) + magnitude(j));
      if (rows_.mass == 0) exact += step_.before.uncertainty.means[at];

      double drift = drift_ * magnitude(j);
      if (rows_.mass > 0 && step_.after.float32_origin[j] == origin) {
        drift += 2 * std::abs(origin + cluster_.float32_sums[j] / rows_.mass - rows_.mean[j]);
      }
      // A constant column has no spread to measure its drift by.
      const double scale = step_.points.is_constant[j] ? magnitude(j) : step_.points.deviation[j];
      prediction.rounding.means[at] =
          exact + roundoff_ * magnitude(j) + std::min(drift, kMostDrift * scale) + ambiguity_shift(j);
      if (mixture_) exact += kFloat64Fraction * ambiguity_shift(j);
    }
  }

  void weight(Prediction& prediction, double total) const {
    const double weight = rows_.mass / total;
    prediction.model.weights[c_] = weight;
    const double ambiguous = cluster_.ambiguous.mass / total;
    const double guard = (kMassGuard + (rows_.mass < kEmptyMass ? kEmptyMass : 0)) / total;
    double& exact = prediction.exact.weights[c_];
    exact += weight * float64_roundoff_ + kFloat64Fraction * (ambiguous + guard);
    prediction.rounding.weights[c_] = exact + weight * (sum_roundoff(terms_) + drift_) + ambiguous + guard;
  }

  // Fills in the full covariance. `finish_covariances` then constrains and regularises it, and allows for the
  // trace's digits.
  void covariance(Prediction& prediction, const UpdateRule& update) const {
    const double divisor = scatter_divisor(update.divisor);
    for (size_t i = 0; i < d_; ++i) {
      for (size_t j = 0; j < d_; ++j) {
        const size_t at = (c_ * d_ + i) * d_ + j;
        prediction.model.covariances[at] =
            rows_.scatter[i * d_ + j] / divisor + (update.about_old_mean ? shift(i) * shift(j) : 0);
        const double own = spread(i) * spread(j);
        const double whole = step_.points.deviation[i] * step_.points.deviation[j];
        const double ambiguous =
            (std::sqrt(ambiguous_squares(i) * ambiguous_squares(j)) + cluster_.ambiguous.mass * own) /
            sure_mass_;
        // A program may compute E[x²] - E[x]², which loses digits by cancellation.
        const double allowed = (step_.after.is_lenient ? 0.5 : kMostDrift) * (own + whole / 10);
        const double raw = std::min(3 * (roundoff_ + drift_) * magnitude(i) * magnitude(j), allowed);
        const double coarse = 2 * kFloat32Roundoff * (magnitude(i) * spread(j) + magnitude(j) * spread(i));
        const double raw_magnitude = (std::abs(step_.points.origin[i]) + magnitude(i)) *
                                     (std::abs(step_.points.origin[j]) + magnitude(j));
        const double exact = std::min(3 * float64_roundoff_ * raw_magnitude, 1e-6 * (own + whole)) +
                             kFloat64Fraction * ambiguous;
        prediction.exact.covariances[at] = exact;
        prediction.rounding.covariances[at] =
            exact + (roundoff_ + drift_) * own + raw + coarse + ambiguous + 1e-9 * whole;
      }
    }
  }

 private:
  double scatter_divisor(Divisor divisor) const {
    if (divisor == Divisor::mass || mass_ <= 1) return mass_;
    return mass_ - (divisor == Divisor::mass_less_one ? 1 : cluster_.squared_mass / mass_);
  }

  double shift(size_t j) const { return rows_.mean[j] - step_.before.model.mean(c_)[j]; }
  double spread(size_t j) const { return std::sqrt(rows_.squares(j) / mass_); }

  // The magnitude of the terms that a program adds up, whether it measures them from the origin, from the
  // data's median or from the old mean.
  double magnitude(size_t j) const {
    return std::max(step_.after.magnitude(j, rows_.mean[j]), std::abs(shift(j))) + spread(j);
  }

  double ambiguous_squares(size_t j) const {
    const double offset = cluster_.ambiguous.mean[j] - rows_.mean[j];
    return cluster_.ambiguous.squares(j) + cluster_.ambiguous.mass * offset * offset;
  }

  // The most that the ambiguous rows could move the mean, by the Cauchy-Schwarz inequality.
  double ambiguity_shift(size_t j) const {
    const double pull = std::sqrt(cluster_.ambiguous.mass) / sure_mass_;
    if (mixture_) return std::sqrt(ambiguous_squares(j)) * pull;
    const bool may_be_empty = cluster_.least_size == 0 && cluster_.ambiguous.mass > 0;
    return std::sqrt(ambiguous_squares(j)) * std::min(pull, 1.0) + (may_be_empty ? std::abs(shift(j)) : 0);
  }

  const Transition& step_;
  const ClusterSums& cluster_;
  const Moments& rows_;
  size_t c_;
  size_t d_;
  bool mixture_;
  double mass_;
  double sure_mass_;  // without the ambiguous rows
  double terms_;      // in each sum
  double roundoff_;
  double float64_roundoff_;
  double drift_;  // the relative error to allow for roundings that all fall one way
};

// Turns full covariances into those of `kind`. It only takes averages, so it works on tolerances too.
void constrain(Model& model, const std::vector<ClusterSums>& clusters, double total, CovarianceKind kind) {
  const size_t d = model.d;
  Matrix pooled(d * d);
  for (size_t at = 0; at < model.covariances.size(); ++at) {
    pooled[at % (d * d)] += clusters[at / (d * d)].rows.mass / total * model.covariances[at];
  }
  for (size_t c = 0; c < model.k(); ++c) {
    double* values = &model.covariances[c * d * d];
    double trace = 0;
    for (size_t j = 0; j < d; ++j) trace += values[j * d + j];
    for (size_t at = 0; at < d * d; ++at) {
      if (kind == CovarianceKind::tied) values[at] = pooled[at];
      if (kind == CovarianceKind::spherical) values[at] = trace / static_cast<double>(d);
      if (is_diagonal(kind) && at / d != at % d) values[at] = 0;
    }
  }
}

void finish_covariances(Prediction& prediction, const Transition& step,
                        const std::vector<ClusterSums>& clusters, double total, const UpdateRule& update) {
  for (Model* model : {&prediction.model, &prediction.exact, &prediction.rounding}) {
    constrain(*model, clusters, total, update.covariance);
  }
  const size_t d = step.points.d;
  for (size_t at = 0; at < prediction.model.covariances.size(); ++at) {
    double& value = prediction.model.covariances[at];
    const double unit = step.points.unit;
    if (at / d % d == at % d)
      value = std::max(value + update.reg / unit / unit, update.variance_floor / unit / unit);
    prediction.exact.covariances[at] +=
        step.after.uncertainty.covariances[at] + 8 * kFloat64Roundoff * std::abs(value);
    prediction.rounding.covariances[at] +=
        step.after.uncertainty.covariances[at] + 4 * kFloat32Roundoff * std::abs(value);
    if (clusters[at / (d * d)].rows.mass < kEmptyMass && update.covariance != CovarianceKind::tied) {
      value = step.before.model.covariances[at];
      prediction.exact.covariances[at] = HUGE_VAL;
      prediction.rounding.covariances[at] = HUGE_VAL;
    }
  }
}

// The model's least variance in scaled units, to one digit.
double round_least_variance(const Model& model, double unit) {
  double least = HUGE_VAL;
  for (size_t c = 0; c < model.k(); ++c) {
    for (size_t j = 0; j < model.d; ++j) least = std::min(least, model.covariance(c, j, j));
  }
  return to_number(fmt::format("{:.0e}", least * unit * unit)).value_or(0);
}

}  // namespace

Prediction predict(const Transition& step, const std::vector<ClusterSums>& clusters,
                   const UpdateRule& update) {
  Prediction prediction{step.before.model, step.after.uncertainty, step.after.uncertainty};
  const bool mixture = prediction.model.is_mixture();
  const size_t d = step.points.d;
  double total = 0;
  for (const ClusterSums& cluster : clusters) total += cluster.rows.mass;
  for (size_t c = 0; c < clusters.size(); ++c) {
    const ClusterPredictor predictor(step, clusters[c], c);
    predictor.mean(prediction);
    if (mixture) {
      predictor.weight(prediction, update.weights_over_n ? static_cast<double>(step.points.n) : total);
      predictor.covariance(prediction, update);
    }
    // An almost empty cluster's mean depends on how the program guards against 0/0, so any value is allowed.
    if (clusters[c].rows.mass < kEmptyMass && (mixture || update.ignores_empty)) {
      std::ranges::copy(step.before.model.mean(c), &prediction.model.means[c * d]);
      std::fill_n(&prediction.exact.means[c * d], d, HUGE_VAL);
      std::fill_n(&prediction.rounding.means[c * d], d, HUGE_VAL);
    }
  }
  if (mixture) finish_covariances(prediction, step, clusters, total, update);
  return prediction;
}

Model right_iteration(const Float64Points& points, const Units& units, const Model& from,
                      const UpdateRule& update) {
  const TraceRecord record{units.to_trace(from)};
  const TracedState state(record, kExactDigits, units, points);
  const Transition step{.points = points, .units = units, .before = state, .after = state};
  return predict(step, replay(points, state, {}).clusters, update).model;
}

size_t surest_variance(const Prediction& prediction) {
  const size_t d = prediction.model.d;
  const std::vector<double>& tolerances = prediction.rounding.covariances;
  size_t best = 0;
  for (size_t at = 0; at < tolerances.size(); ++at) {
    if (at / d % d == at % d && tolerances[at] < tolerances[best]) best = at;
  }
  return best;
}

std::vector<UpdateRule> other_regularisers(const Transition& step, const Prediction& prediction,
                                           const UpdateRule& usual) {
  const size_t at = surest_variance(prediction);
  const double surplus = (step.after.model.covariances[at] - prediction.model.covariances[at]) *
                         step.points.unit * step.points.unit;
  // A single variance is fitted by any number, so that number has to be rounder.
  const bool is_single =
      step.points.d == 1 && (usual.covariance == CovarianceKind::tied || prediction.model.k() == 1);
  const double round = to_number(fmt::format("{:.{}e}", usual.reg + surplus, is_single ? 0 : 1)).value_or(0);
  const bool is_first = usual.reg_leeway == HUGE_VAL;
  std::vector<UpdateRule> others;
  const auto add = [&](double reg, Divisor divisor, double floor) {
    if (reg < 0 || std::abs(reg - usual.reg) > usual.reg_leeway) return;
    UpdateRule& other = others.emplace_back(usual);
    other.reg = reg;
    other.divisor = divisor;
    other.variance_floor = floor;
  };
  add(0, usual.divisor, usual.variance_floor);
  for (const Divisor divisor : {Divisor::mass_less_one, Divisor::unbiased_for_weights}) {
    if (!is_first) break;
    for (const double reg : {usual.reg, 0.0}) add(reg, divisor, usual.variance_floor);
  }
  add(round, usual.divisor, usual.variance_floor);
  const double floor = round_least_variance(step.after.model, step.points.unit);
  if (usual.variance_floor == 0 && floor > 0 && floor <= kMostVarianceFloor &&
      (is_first || floor <= round_least_variance(step.before.model, step.points.unit))) {
    for (const double reg : {usual.reg, 0.0}) add(reg, usual.divisor, floor);
  }
  return others;
}

ModelComparison compare_models(const Transition& step, const Prediction& prediction, const Model& traced,
                               const Model* gap_units) {
  const size_t d = traced.d;
  const Units& units = step.units;

  ModelComparison comparison;
  const auto add = [&](Difference place, std::vector<double> Model::*field, size_t at, double origin,
                       double length) {
    const double tolerance = (prediction.rounding.*field)[at];
    if (tolerance == HUGE_VAL) return;
    const double right = (prediction.model.*field)[at];
    const double error = std::abs((traced.*field)[at] - right);
    const Match match = error <= (prediction.exact.*field)[at] ? Match::exact
                        : error <= tolerance                   ? Match::rounding
                                                               : Match::off;
    comparison.match = std::max(comparison.match, match);
    const double gap_unit = gap_units != nullptr ? (gap_units->*field)[at] : tolerance;
    double& field_gap = comparison.field_gaps[static_cast<size_t>(place.field)];
    field_gap = std::max(field_gap, tolerances_used({.traced = error, .tolerance = gap_unit}));
    comparison.gap = std::max(comparison.gap, field_gap);
    place.traced = origin + length * (traced.*field)[at];
    place.right = origin + length * right;
    place.tolerance = length * tolerance;
    if (match == Match::off) comparison.off.push_back(place);
    if (!comparison.worst || tolerances_used(place) > tolerances_used(*comparison.worst))
      comparison.worst = place;
  };
  for (size_t at = 0; at < traced.means.size(); ++at) {
    const size_t j = at % d;
    add({Field::means, at / d, j}, &Model::means, at, units.origin[j], units.step[j]);
  }
  for (size_t c = 0; c < traced.weights.size(); ++c) add({Field::weights, c}, &Model::weights, c, 0, 1);
  for (size_t at = 0; at < traced.covariances.size(); ++at) {
    const size_t i = at / d % d;
    const size_t j = at % d;
    add({.field = Field::covariances, .cluster = at / (d * d), .column = i, .other_column = j},
        &Model::covariances, at, 0, units.step[i] * units.step[j]);
  }
  return comparison;
}

bool update_fits(const Transition& step, const std::vector<ClusterSums>& clusters, const UpdateRule& update) {
  return compare_models(step, predict(step, clusters, update), step.after.model).match != Match::off;
}

std::vector<Difference> sizes_off(const TraceRecord& record, const std::vector<ClusterSums>& clusters) {
  int64_t surplus = std::accumulate(record.sizes.begin(), record.sizes.end(), int64_t{0});
  for (const ClusterSums& cluster : clusters) surplus -= cluster.size;
  std::vector<Difference> off;
  for (size_t c = 0; c < record.sizes.size(); ++c) {
    const ClusterSums& cluster = clusters[c];
    // A near-tie moves a row, and so cannot change the total.
    const int64_t size = record.sizes[c];
    const int64_t leeway = surplus != 0          ? 0
                           : size < cluster.size ? cluster.size - cluster.least_size
                                                 : cluster.most_size - cluster.size;
    if (std::abs(size - cluster.size) <= leeway) continue;
    off.push_back({.field = Field::sizes,
                   .cluster = c,
                   .traced = static_cast<double>(size),
                   .right = static_cast<double>(cluster.size),
                   .tolerance = static_cast<double>(leeway)});
  }
  return off;
}

bool counts_agree(const TraceRecord& record, const ReplayedPass& pass) {
  return pass.wrong.empty() && sizes_off(record, pass.clusters).empty();
}

double tolerances_used(const Difference& difference) {
  const double error = std::abs(difference.traced - difference.right);
  if (std::isnan(error)) return HUGE_VAL;
  return error == 0 ? 0 : error / difference.tolerance;
}

}  // namespace kstep::check
