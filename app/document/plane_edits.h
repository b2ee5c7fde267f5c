// Edits of a model as they are seen in a plane: a place there becomes a mean, and an ellipse a covariance.
// What lies outside the plane stays as it is.
#pragma once

#include "engine/cluster/step.h"
#include "engine/data/planes/plane.h"

namespace kstep {

struct Edit {
  Model model;
  std::string words;              // "moved cluster 2"
  std::optional<size_t> selects;  // the id of the cluster to select afterwards
};

// Where a point in stored units is seen.
PlanePoint seen_in(const Plane& plane, std::span<const double> point);
// Moves a point within the plane until it is seen at `place`. Throws if that is too far for float32.
std::vector<double> moved_to(std::span<const double> point, const Plane& plane, const PlanePoint& place);
// The 2 × 2 covariance of component c's marginal in the plane. Throws for a k-means cluster.
Matrix covariance_in(const Plane& plane, const Model& model, size_t c);

// Clusters are given by their index in the step's model.
Edit move_mean(const Step& step, size_t c, const Plane& plane, const PlanePoint& place);
Edit add_cluster(const Step& step, std::span<const double> mean);
// The coordinates that the plane does not show are copied from the centroid that looks nearest. Otherwise the
// new one could lie far from all rows, and stay empty.
Edit add_cluster_at(const Step& step, const Plane& plane, const PlanePoint& place);
// Stretches a component within the plane until `covariance_in` gives `wanted`.
Edit set_covariance(const Step& step, size_t c, const Plane& plane, Matrix wanted);

}  // namespace kstep
