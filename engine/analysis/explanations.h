// Why a point lies in its cluster, and what shape a cluster has. Only `covariance_of` may take a pass.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

// The id of the point's cluster, by the float32 formula that colours it.
size_t cluster_of(uint64_t point, const Model& model, const Dataset& data);

// How well one cluster fits a point, in scaled units.
struct ClusterScore {
  size_t c = 0;         // its index in the model
  double distance = 0;  // in a mixture, the Mahalanobis distance
  double log_density = 0;
  double responsibility = 0;
};

struct Field {
  size_t column = 0;  // of the table
  std::string name;
  std::string value;  // as in the file
  // Its part of the squared distance from the winner; only for a fitted column. In a mixture, a column that
  // correlates with others can have a negative one.
  std::optional<double> share;
};

struct PointExplanation {
  uint64_t row = 0;
  std::vector<double> stored;
  std::vector<ClusterScore> scores;  // the winner first, then the runners-up
  std::vector<Field> fields;         // the fitted columns by falling share, then the others
};

PointExplanation explain_point(uint64_t point, const Model& model, const Dataset& data, size_t most_scores);
// The `scores` that `explain_point` would give for each of the points.
std::vector<std::vector<ClusterScore>> scores_of_points(std::span<const uint32_t> points, const Model& model,
                                                        const Dataset& data, size_t most_scores);

// The covariance of cluster c at a step, in stored units: d × d values, or d where only variances are known.
// That of a k-means cluster is the covariance of its rows, which takes a pass; before any assignment it is
// empty.
Matrix covariance_of(size_t c, const Step& step, FitContext& fit_context);

// Descending, in scaled units.
std::vector<double> eigenvalues_of(MatrixView covariance, const Dataset& data);

}  // namespace kstep
