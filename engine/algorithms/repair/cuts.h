// Finds, from a sample of a cluster's points, the plane that best cuts the cluster in two.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace kstep {

// Points in stored units, which someone else owns.
using PointList = std::vector<std::span<const double>>;

// What a cut should gain for each point.
enum class CutCriterion {
  variance,    // the fall in the squared distance from the mean
  likelihood,  // the rise in log-likelihood, if each half gets a Gaussian of its own shape
};

struct Cut {
  std::array<PointList, 2> halves;  // the larger first; both are empty if the points cannot be cut
  double gain = 0;
};

// Tries the leading principal axes of the points. Each half gets at least `fewest` of them.
Cut best_cut(const PointList& points, CutCriterion criterion, size_t fewest);

// The share of the variance, along the line between their means, that lies between two lists of points. It is
// 0.64 for the halves of a Gaussian and 0.75 for those of a uniform spread, nears 1 for two separate groups,
// and is 0 if either list is empty.
double separation_of(const PointList& a, const PointList& b);

// `points` must not be empty.
std::vector<double> mean_of(const PointList& points);

}  // namespace kstep
