// The interface of a back end: passes over the points that return sums, or on request labels and lists of
// points. The algorithms make every decision (updates, stop rules, events) from those sums, so all back ends
// behave alike.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/base/progress.h"
#include "engine/cluster/model.h"
#include "engine/cluster/weighted_sampler.h"

namespace kstep {

// A component is empty if its mass, the sum of its responsibilities, is below this.
constexpr double kEmptyMass = 1e-6;

// The sufficient statistics that one pass returns, in stored units (see dataset.h).
struct Sums {
  std::vector<uint64_t> sizes;  // k: how many points have this cluster as their nearest or likeliest
  std::vector<double> means;    // k × d, of each cluster's points. An empty cluster keeps the model's mean.
  double objective = 0;         // the inertia about the model's means, or the log-likelihood

  // Filled by Backend::assign only.
  double inertia_at_means = 0;  // with the same labels, but measured from `means`
  uint64_t changed = 0;         // how many points had another label under the previous model

  // Filled by Backend::moments only.
  std::vector<double> masses;    // k: the sum of each component's responsibilities
  std::vector<double> scatters;  // covariances about `means`: k × d × d, or k × d if diagonal
};

// One entry for each point, in the dataset's order.
struct Labels {
  std::vector<uint16_t> clusters;    // the index of the nearest or likeliest cluster
  std::vector<float> probabilities;  // that cluster's responsibility; empty for k-means
};

// Each point's squared distance from the nearest centroid chosen so far: the D² of k-means++. All start out
// infinite. The starts, the refilling of empty clusters and the `distance` stop rule use it.
// It holds a number for each point, and must not outlive its back end.
class MinDistances {
 public:
  virtual ~MinDistances() = default;

  // Replaces each distance with the point's squared distance from `centroid`, where that is smaller.
  virtual void lower(std::span<const double> centroid) = 0;
  // Labels each point under `labelling`, and sets its distance to the squared distance from that cluster's
  // mean in `targets`.
  virtual void measure(const Model& labelling, const Model& targets) = 0;

  // For each mean of `candidates`, what the distances would add up to after `lower` with that mean alone.
  virtual std::vector<double> totals_with(const Model& candidates) = 0;
  // The sum of the plain, not squared, distances.
  virtual double total_of_roots() = 0;
  // The first `count` points that `sampler` picks with the distances as weights, in that order. A point at
  // distance zero is never picked, so there may be fewer.
  virtual std::vector<uint32_t> sample_points(const WeightedSampler& sampler, size_t count) = 0;
};

// Used by one thread at a time. Ties go to the cluster with the lowest index. A slow pass advances `progress`
// by the blocks of points that it has done.
class Backend {
 public:
  virtual ~Backend() = default;

  // The k-means assignment. `previous` may be null, and then no point counts as changed.
  virtual Sums assign(const Model& centroids, const Model* previous, Progress& progress) = 0;

  // The E-step of a mixture; or, for a model that has only means, the moments of its k-means clusters.
  virtual Sums moments(const Model& model, bool diagonal, Progress& progress) = 0;

  virtual Labels label(const Model& model) = 0;
  // The contingency table of two models, a.k() × b.k(): how many points have each pair of labels.
  virtual std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) = 0;
  // The lowest-numbered points of cluster c, at most `most` of them, in ascending order.
  virtual std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) = 0;
  virtual std::unique_ptr<MinDistances> min_distances() = 0;
};

// Makes back ends that share one copy of the points, so that each thread can have its own. Any thread may
// call it.
using BackendFactory = std::function<std::unique_ptr<Backend>()>;

}  // namespace kstep
