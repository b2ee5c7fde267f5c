// The M-step: from sums to weights, means and covariances that always have a Cholesky factor.
#include "engine/algorithms/mixture.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kstep {
namespace {

// A variance this far below that of its own column is rounding noise: float32 points resolve about 1e-14.
constexpr double kNoiseShare = 1e-12;
constexpr double kLeastVariance = 1e-28;

// One component's covariance inside a model.
struct Covariance {
  Covariance(Model& model, size_t c)
      : values(&model.covariances[c * model.covariance_size()], model.covariance_size()),
        d(model.d),
        diagonal(model.diagonal) {}

  double& variance(size_t j) const { return values[diagonal ? j : j * d + j]; }

  // Whether it stays positive definite when `least(j)` is taken from each variance.
  template <typename Least>
  bool exceeds(const Least& least) const {
    Matrix lowered(values.begin(), values.end());
    for (size_t j = 0; j < d; ++j) lowered[diagonal ? j : j * d + j] -= kNoiseShare * variance(j) + least(j);
    if (!diagonal) return cholesky(lowered, d).has_value();
    return std::all_of(lowered.begin(), lowered.end(), [](double value) { return value > 0; });
  }

  std::span<double> values;
  size_t d;
  bool diagonal;
};

double typical_variance(const Dataset& data, size_t j) {
  return data.features()[j].deviation * data.features()[j].deviation;
}

// The variance in column j below which a component has collapsed. Where the column has tight groups far
// apart, its typical deviation is the distance between them, so the groups' own width sets the scale.
double noise_variance(const Dataset& data, size_t j) {
  const Feature& feature = data.features()[j];
  const double group_scale = 100 * feature.shape.tightest_width.value_or(INFINITY) / feature.step;
  return kNoiseShare * std::min(typical_variance(data, j), group_scale * group_scale);
}

// Adds to the diagonal, as little as will do, until there is a factor. Returns whether it had to.
bool repair(const Covariance& covariance, const Dataset& data) {
  bool repaired = false;
  for (double share = 1e-10; !covariance.exceeds([](size_t) { return kLeastVariance; }) && share < 1e300;
       share *= 10) {
    for (size_t j = 0; j < covariance.d; ++j) {
      const double size = std::max({std::abs(covariance.variance(j)), typical_variance(data, j), 1e-17});
      covariance.variance(j) += share * size;
    }
    repaired = true;
  }
  return repaired;
}

void constrain(Model& model, CovarianceKind kind) {
  const std::vector<double> pooled = kind == CovarianceKind::tied ? pooled_covariance(model) : Matrix();
  for (size_t c = 0; c < model.k(); ++c) {
    const std::span<double> values = Covariance(model, c).values;
    if (kind == CovarianceKind::tied) std::copy(pooled.begin(), pooled.end(), values.begin());
    if (kind == CovarianceKind::spherical) {
      const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(model.d);
      std::fill(values.begin(), values.end(), mean);
    }
  }
}

}  // namespace

bool is_noise(double variance, const Dataset& data, size_t j) { return variance <= noise_variance(data, j); }

Estimate maximize(const Model& old, const Sums& sums, const Settings& settings, const Dataset& data) {
  Estimate estimate{
      {old.d, sums.means, sums.masses, sums.scatters, is_diagonal(settings.covariance), old.identities}};
  Model& model = estimate.model;
  const double total = std::accumulate(sums.masses.begin(), sums.masses.end(), 0.0);
  for (double& weight : model.weights) weight /= total;
  constrain(model, settings.covariance);

  const std::vector<double> pooled = old.is_mixture() ? Matrix() : pooled_covariance(model);
  const double reg = settings.reg / data.unit() / data.unit();
  std::vector<std::vector<Event>> conditions(model.k());
  for_components(model.k(), model.d, [&](size_t c) {
    const Covariance covariance(model, c);
    if (sums.masses[c] < kEmptyMass && settings.covariance != CovarianceKind::tied) {
      const MatrixView kept = old.is_mixture() ? old.covariance(c) : MatrixView(pooled);
      std::copy(kept.begin(), kept.end(), covariance.values.begin());
      if (old.is_mixture()) return;
    } else if (!covariance.exceeds([&](size_t j) { return noise_variance(data, j); })) {
      conditions[c].push_back({EventKind::collapsed, model.id(c)});
    }
    for (size_t j = 0; j < model.d; ++j) covariance.variance(j) += reg;
    if (repair(covariance, data)) conditions[c].push_back({EventKind::singular, model.id(c)});
  });
  for (const std::vector<Event>& some : conditions)
    estimate.conditions.insert(estimate.conditions.end(), some.begin(), some.end());
  return estimate;
}

Estimate conform(const Model& mixture, CovarianceKind kind, const Dataset& data) {
  Estimate estimate{{mixture.d, mixture.means, mixture.weights, {}, is_diagonal(kind), mixture.identities}};
  Model& model = estimate.model;
  const double total = std::accumulate(model.weights.begin(), model.weights.end(), 0.0);
  for (size_t c = 0; c < model.k(); ++c) {
    model.weights[c] /= total;
    for (size_t i = 0; i < model.d; ++i) {
      for (size_t j = model.diagonal ? i : 0; j < (model.diagonal ? i + 1 : model.d); ++j) {
        model.covariances.push_back((mixture.covariance(c, i, j) + mixture.covariance(c, j, i)) / 2);
      }
    }
  }
  constrain(model, kind);
  for (size_t c = 0; c < model.k(); ++c) {
    if (repair(Covariance(model, c), data)) estimate.conditions.push_back({EventKind::singular, model.id(c)});
  }
  return estimate;
}

double expected_log_likelihood(const Model& model, const Sums& sums) {
  const size_t d = model.d;
  std::vector<double> terms(model.k());
  for_components(model.k(), d, [&](size_t c) {
    if (sums.masses[c] < kEmptyMass) return;
    const Whitening whitening = whitening_of(model, c);
    const double* scatter = &sums.scatters[c * model.covariance_size()];
    const auto offset = [&](size_t j) { return sums.means[c * d + j] - model.mean(c)[j]; };
    double mahalanobis = 0;  // the mean squared distance of the component's rows, whitened
    if (model.diagonal) {
      for (size_t j = 0; j < d; ++j)
        mahalanobis += (scatter[j] + offset(j) * offset(j)) / model.covariance(c)[j];
    } else {
      Matrix about_mean(scatter, scatter + d * d);
      for (size_t i = 0; i < d; ++i) {
        for (size_t j = 0; j < d; ++j) about_mean[i * d + j] += offset(i) * offset(j);
      }
      mahalanobis = congruence_trace(whitening.matrix, about_mean, d);
    }
    terms[c] = sums.masses[c] * (model.log_weight(c) + whitening.log_determinant -
                                 (static_cast<double>(d) * kLogTwoPi + mahalanobis) / 2);
  });
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

}  // namespace kstep
