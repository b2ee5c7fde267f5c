// The parameters of k-means or of a Gaussian mixture.
#include "engine/cluster/model.h"

#include <algorithm>
#include <cmath>

#include "engine/base/parallel.h"

namespace kstep {

double Model::covariance_along(size_t c, std::span<const double> a, std::span<const double> b) const {
  double sum = 0;
  for (size_t i = 0; i < d; ++i) {
    if (a[i] == 0) continue;
    for (size_t j = diagonal ? i : 0; j < (diagonal ? i + 1 : d); ++j)
      sum += a[i] * covariance(c, i, j) * b[j];
  }
  return sum;
}

double Model::log_weight(size_t c) const { return std::log(std::max(weights[c], 1e-300)); }

std::optional<size_t> Model::index_of(size_t cluster_id) const {
  size_t c = cluster_id;
  if (!identities.empty()) {
    c = static_cast<size_t>(std::ranges::lower_bound(identities, cluster_id, {}, &Identity::id) -
                            identities.begin());
  }
  return c < k() && id(c) == cluster_id ? std::optional(c) : std::nullopt;
}

bool Model::has_ids_of(const Model& other) const {
  if (k() != other.k()) return false;
  for (size_t c = 0; c < k(); ++c) {
    if (id(c) != other.id(c)) return false;
  }
  return true;
}

std::vector<double> pooled_covariance(const Model& model) {
  std::vector<double> pooled(model.covariance_size());
  for (size_t c = 0; c < model.k(); ++c) {
    for (size_t i = 0; i < pooled.size(); ++i) pooled[i] += model.weights[c] * model.covariance(c)[i];
  }
  return pooled;
}

void for_components(size_t k, size_t d, const std::function<void(size_t)>& body) {
  if (k * d * d * d >= 32768) return parallel_for(k, body);
  for (size_t c = 0; c < k; ++c) body(c);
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
