// The parameters of k-means or of a Gaussian mixture.
#include "engine/cluster/model.h"

#include <algorithm>
#include <cmath>

namespace kstep {

double Model::log_weight(size_t c) const { return std::log(std::max(weights[c], 1e-300)); }

double squared_distance(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (size_t j = 0; j < a.size(); ++j) sum += (a[j] - b[j]) * (a[j] - b[j]);
  return sum;
}

Whitening whitening_of(const Model& model, size_t c) {
  Whitening whitening;
  if (model.diagonal) {
    for (const double variance : model.covariance(c)) whitening.matrix.push_back(1 / std::sqrt(variance));
  } else {
    whitening.matrix = invert_lower(cholesky(model.covariance(c), model.d).value(), model.d);
  }
  for (size_t j = 0; j < model.d; ++j) {
    whitening.log_determinant += std::log(whitening.matrix[model.diagonal ? j : j * model.d + j]);
  }
  return whitening;
}

}  // namespace kstep
