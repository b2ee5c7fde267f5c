// The M-step: from sums to weights, means and covariances that always have a Cholesky factor.
#pragma once

#include "engine/algorithms/algorithm.h"

namespace kstep {

// Whether a variance in column j is so small that it may be rounding alone.
bool is_noise(double variance, const Dataset& data, size_t j);

// An empty component keeps the mean and covariance it has in `old`, or takes the pooled covariance if `old`
// is a k-means model.
Estimate maximize(const Model& old, const Sums& sums, const Settings& settings, const Dataset& data);

// A mixture from elsewhere, with its covariances brought to `kind` and repaired if need be.
Estimate conform(const Model& mixture, CovarianceKind kind, const Dataset& data);

// Q: the log-likelihood of `model`, with the responsibilities held at those that gave `sums`.
double expected_log_likelihood(const Model& model, const Sums& sums);

}  // namespace kstep
