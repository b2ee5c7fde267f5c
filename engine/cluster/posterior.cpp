// Evaluates a model at one point at a time, in double.
#include "engine/cluster/posterior.h"

#include <algorithm>
#include <cmath>

namespace kstep {
namespace {

// A tie goes to the lowest cluster.
template <typename Score>
size_t arg_max(size_t k, const Score& score_of) {
  size_t best = 0;
  double top = -INFINITY;
  for (size_t c = 0; c < k; ++c) {
    const double score = score_of(c);
    if (score > top) {
      best = c;
      top = score;
    }
  }
  return best;
}

}  // namespace

size_t nearest_mean(std::span<const double> x, const Model& model) {
  return arg_max(model.k(), [&](size_t c) { return -squared_distance(x, model.mean(c)); });
}

Posterior::Posterior(const Model& model) : model_(model) {
  for (size_t c = 0; c < model.weights.size(); ++c) {
    whitenings_.push_back(whitening_of(model, c));
    log_weights_.push_back(model.log_weight(c));
  }
}

size_t Posterior::label_of(std::span<const double> x) const {
  if (!model_.is_mixture()) return nearest_mean(x, model_);
  return arg_max(model_.k(), [&](size_t c) { return log_weighted_density(x, c); });
}

void Posterior::evaluate(std::span<const double> x) {
  responsibilities.assign(model_.k(), 0);
  if (!model_.is_mixture()) {
    label = nearest_mean(x, model_);
    responsibilities[label] = 1;
    return;
  }
  for (size_t c = 0; c < model_.k(); ++c) responsibilities[c] = log_weighted_density(x, c);
  label = arg_max(model_.k(), [&](size_t c) { return responsibilities[c]; });
  const double top = responsibilities[label];
  double sum = 0;
  for (double& value : responsibilities) {
    value = std::exp(value - top);
    sum += value;
  }
  for (double& value : responsibilities) value /= sum;
  log_likelihood = top + std::log(sum);
}

double Posterior::log_weighted_density(std::span<const double> x, size_t c) const {
  const size_t d = model_.d;
  const Matrix& w = whitenings_[c].matrix;
  double mahalanobis = 0;
  for (size_t i = 0; i < d; ++i) {
    double y = 0;
    for (size_t j = model_.diagonal ? i : 0; j <= i; ++j)
      y += w[model_.diagonal ? j : i * d + j] * (x[j] - model_.mean(c)[j]);
    mahalanobis += y * y;
  }
  return log_weights_[c] +
         (whitenings_[c].log_determinant - (static_cast<double>(d) * kLogTwoPi + mahalanobis) / 2);
}

}  // namespace kstep
