// The changes that a user can make to a model. Clusters are given by index, and places in stored units.
//
// Weights and covariances may come out of shape for their kind; `edited_step` puts that right.
#pragma once

#include "engine/cluster/model.h"

namespace kstep {

Model with_mean(Model model, size_t c, std::span<const double> mean);
Model with_frozen(Model model, size_t c, bool frozen);

// In a mixture the newcomer takes an even share of the weight, and the pooled covariance.
Model with_cluster(Model model, std::span<const double> mean);
Model without_cluster(Model model, size_t c);

// Cuts a cluster in two across the longest axis of `covariance`, which holds d × d values, or d for a
// diagonal. The halves have the means and variances of the halves of a Gaussian.
Model with_split(Model model, size_t c, MatrixView covariance);

// Applies the linear map `stretch` (d × d) to a component's shape; with `tied`, to that of every one.
Model with_stretch(Model model, size_t c, MatrixView stretch, bool tied);

}  // namespace kstep
