// The cost of assigning a row to a cluster, and how far rounding could move that cost.
#pragma once

#include "engine/check/replay/replay.h"

namespace kstep::check {

inline double square(double x) { return x * x; }

// A row's cost in one cluster is `scale * q + base`, where q is its squared distance, whitened in a mixture.
// Rounding may move the cost by `per_root * √q + per_square * q + least`.
struct ClusterCost {
  double error_bound(double q) const {
    return per_root * std::sqrt(std::abs(q)) + per_square * std::abs(q) + least;
  }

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

ClusterCost cluster_cost_of(const Float64Points& points, const TracedState& from, size_t c,
                            const AssignRule& assign_rule);

}  // namespace kstep::check
