// The parameters of k-means or of a Gaussian mixture, in a dataset's stored units.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/data/linalg.h"

namespace kstep {

constexpr size_t kMaxClusters = 4096;
constexpr size_t kMaxCovarianceValues = size_t{1} << 22;  // k·d², for full and tied covariances
constexpr size_t kMaxFullColumns = 1024;                  // d, for the same
constexpr double kLogTwoPi = 1.8378770664093453;

// What stays with a cluster when others are added or deleted, and its index shifts. Users know a cluster by
// its id, which also decides its colour.
struct Identity {
  uint16_t id = 0;
  bool frozen = false;  // updates leave its mean where it is

  bool operator==(const Identity&) const = default;
};

constexpr size_t kMaxId = 8000;  // so that a colour code fits its 13 bits in a picture

struct Model {
  size_t d = 0;
  std::vector<double> means;        // k × d
  std::vector<double> weights;      // k, or empty for k-means
  std::vector<double> covariances;  // k × d × d, or k × d if diagonal, or empty for k-means
  bool diagonal = false;
  std::vector<Identity> identities;  // k, by ascending id; or empty, and then each cluster's id is its index

  size_t k() const { return means.size() / d; }
  bool is_mixture() const { return !weights.empty(); }
  size_t covariance_size() const { return diagonal ? d : d * d; }

  std::span<const double> mean(size_t c) const { return {&means[c * d], d}; }
  MatrixView covariance(size_t c) const { return {&covariances[c * covariance_size()], covariance_size()}; }
  double covariance(size_t c, size_t i, size_t j) const {
    return diagonal ? (i == j ? covariance(c)[i] : 0) : covariance(c)[i * d + j];
  }
  // aᵀ Σ b, which is the covariance of the marginal along two axes.
  double covariance_along(size_t c, std::span<const double> a, std::span<const double> b) const;
  double log_weight(size_t c) const;  // finite even for a weight of zero

  size_t id(size_t c) const { return identities.empty() ? c : identities[c].id; }
  bool frozen(size_t c) const { return !identities.empty() && identities[c].frozen; }
  std::optional<size_t> index_of(size_t cluster_id) const;
  bool has_ids_of(const Model& other) const;
  Model centres() const { return {d, means, {}, {}, false, identities}; }  // as a k-means model

  bool operator==(const Model&) const = default;
};

using ModelPtr = std::shared_ptr<const Model>;

inline double squared_distance(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (size_t j = 0; j < a.size(); ++j) sum += (a[j] - b[j]) * (a[j] - b[j]);
  return sum;
}

// The weighted mean of a mixture's covariances.
std::vector<double> pooled_covariance(const Model& model);

// Calls body(c) for each of k components of d columns. It uses several threads if the O(k d³) work is worth
// it.
void for_components(size_t k, size_t d, const std::function<void(size_t)>& body);

// The inverse W of a covariance's Cholesky factor: W (x - mean) has unit variance in every direction.
struct Whitening {
  Matrix matrix;               // lower-triangular d × d, or d values for a diagonal model
  double log_determinant = 0;  // of W, which is -½ log det Σ
};

// The component's covariance must be positive definite, as those of every step are.
Whitening whitening_of(const Model& model, size_t c);

}  // namespace kstep
