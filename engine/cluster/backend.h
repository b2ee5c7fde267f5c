// What a back end does: passes over the points that return sums. Every decision is made elsewhere, once.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/base/progress.h"
#include "engine/cluster/model.h"
#include "engine/cluster/weighted_sampler.h"

namespace kstep {

// A component with less mass than this, in rows, is empty.
constexpr double kEmptyMass = 1e-6;

// In stored units. The mean of a cluster with no mass is the one it had.
struct Sums {
  std::vector<uint64_t> sizes;  // rows by their nearest or likeliest cluster
  std::vector<double> means;    // k × d, of each cluster's rows
  double objective = 0;         // inertia about the model's means, or the log-likelihood

  // k-means only.
  double inertia_at_means = 0;  // the same labels, measured from `means`
  uint64_t changed = 0;         // rows that the previous model put elsewhere

  // Moments only.
  std::vector<double> masses;
  std::vector<double> scatters;  // covariances about `means`: k × d × d, or k × d if diagonal
};

// For each point, in the dataset's order.
struct Labels {
  std::vector<uint16_t> clusters;
  std::vector<float> probabilities;  // of that cluster; mixtures only
};

// A squared distance for each point, its gap, which starts out infinite. Seeding and rare stop rules use it.
// It holds 4 bytes a point, and must not outlive its back end.
class MinDistances {
 public:
  virtual ~MinDistances() = default;

  // Lowers each gap to the squared distance from `centre`, where that is less.
  virtual void lower(std::span<const double> centre) = 0;
  // Sets each gap to the squared distance from the mean in `targets` of the cluster that `labelling` gives.
  virtual void measure(const Model& labelling, const Model& targets) = 0;

  // What the gaps would add up to after `lower` with each of the candidates' means.
  virtual std::vector<double> totals_with(const Model& candidates) = 0;
  virtual double total_of_roots() = 0;
  // At most `count` points, best first. A point with no gap never wins.
  virtual std::vector<uint32_t> winners(const WeightedSampler& sampler, size_t count) = 0;
};

// Used by one thread at a time. Ties go to the lowest cluster. A slow pass advances `progress` by the blocks
// of points that it has done.
class Backend {
 public:
  virtual ~Backend() = default;

  // The k-means assignment. `previous` may be null, and then nothing counts as changed.
  virtual Sums assign(const Model& centres, const Model* previous, Progress& progress) = 0;

  // The E-step of a mixture; or, for a model that has only means, the moments of its k-means clusters.
  virtual Sums moments(const Model& model, bool diagonal, Progress& progress) = 0;

  virtual Labels label(const Model& model) = 0;
  // How many points lie in each cluster of `a` and each of `b` at once: a.k() × b.k().
  virtual std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) = 0;
  // The first points of one cluster, at most `most` of them, ascending.
  virtual std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) = 0;
  virtual std::unique_ptr<MinDistances> min_distances() = 0;
};

// Makes back ends that share one copy of the points, so that each thread can have its own. Any thread may
// call it.
using BackendFactory = std::function<std::unique_ptr<Backend>()>;

}  // namespace kstep
