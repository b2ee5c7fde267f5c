// Directions to look along: the principal components of the points, and those that best separate clusters.
#pragma once

#include "engine/data/dataset.h"
#include "engine/data/linalg.h"

namespace kstep {

using Weights = std::vector<double>;  // one for each column. Those of a direction have length 1

struct PrincipalComponents {
  std::vector<double> mean;
  Spectrum spectrum;          // all d components, or for wide data the first few
  double total_variance = 0;  // of all d

  size_t count() const { return spectrum.values.size(); }
  Weights direction(size_t rank) const;
};

// With more columns than this, a d × d covariance is too slow to form and to decompose.
constexpr size_t kMostColumnsForCovariance = 1024;

PrincipalComponents components_of_covariance(std::vector<double> mean, MatrixView covariance);
// The first few components of an even sample of the points.
PrincipalComponents components_of_sample(const Dataset& data, Progress& progress);

// Fisher's linear discriminants: the plane in which the most of the variance lies between the clusters, and
// the least within them. `means` is k × d, and `shares` gives each cluster's part of the points. The second
// direction is made perpendicular to the first. If the means lie on a line, it is the one across that line in
// which the points spread most.
std::array<Weights, 2> separating_directions(const PrincipalComponents& components, MatrixView means,
                                             std::span<const double> shares);

}  // namespace kstep
