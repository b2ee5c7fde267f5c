// The changes that a user can make to a model. Clusters are given by index, and positions in stored units.
//
// After an edit the weights may not add up to one, and the covariances may not be of their kind (tied or
// spherical). `edited_step` restores both.
#pragma once

#include "engine/cluster/model.h"

namespace kstep {

Model with_mean(Model model, size_t c, std::span<const double> mean);
Model with_frozen(Model model, size_t c, bool frozen);

// Adds a cluster. In a mixture it gets the average weight and the pooled covariance.
Model with_cluster(Model model, std::span<const double> mean);
Model without_cluster(Model model, size_t c);

// Gives cluster `into` the mean of itself and cluster c together, unless it is frozen, and in a mixture their
// weight and covariance. Cluster c is left as it is. `sizes` weighs the clusters of k-means; with none, they
// count alike.
void absorb(Model& model, size_t c, size_t into, std::span<const double> sizes);
// The same, and then cluster c is deleted.
Model with_merge(Model model, size_t c, size_t into, std::span<const double> sizes);
// A model of just these clusters, with ids from 0.
Model only_clusters(const Model& model, std::span<const size_t> clusters);

// Cuts a cluster in two across the longest axis of `covariance`, which holds d × d values, or d for a
// diagonal. The halves have the means and variances of the halves of a Gaussian.
Model with_split(Model model, size_t c, MatrixView covariance);

// Replaces component c's covariance Σ with A Σ Aᵀ, where A is `stretch` (d × d). With `tied`, every component
// gets the result.
Model with_stretch(Model model, size_t c, MatrixView stretch, bool tied);

}  // namespace kstep
