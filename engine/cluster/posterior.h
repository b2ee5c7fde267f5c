// Evaluates a model at one point at a time, in double, exactly as the mathematics is written.
#pragma once

#include "engine/cluster/model.h"

namespace kstep {

size_t nearest_mean(std::span<const double> x, const Model& model);

// The responsibilities of a model's clusters for one point. Under k-means they are 1 for the nearest centroid
// and 0 for the others. The model must outlive it.
class Posterior {
 public:
  explicit Posterior(const Model& model);

  // The nearest or likeliest cluster. Any thread may call it.
  size_t label_of(std::span<const double> x) const;
  // Sets the three members below.
  void evaluate(std::span<const double> x);

  std::vector<double> responsibilities;
  size_t label = 0;
  double log_likelihood = 0;

 private:
  double log_weighted_density(std::span<const double> x, size_t c) const;

  const Model& model_;
  std::vector<Whitening> whitenings_;
  std::vector<double> log_weights_;
};

}  // namespace kstep
