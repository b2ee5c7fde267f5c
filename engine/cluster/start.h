// The ways to choose the first means.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

// Two scores whose relative difference is below this count as a tie, since rounding alone could cause it.
constexpr double kTieShare = 1e-6;

struct Start {
  enum class Method { kmeans_plus_plus, random, farthest, first, spaced, rows, model };

  Method method = Method::kmeans_plus_plus;
  size_t k = 0;
  Random random{0};
  std::vector<uint64_t> rows;  // for Method::rows: row ids in the file, not point numbers
  Model model;                 // for Method::model
  // If set, EM begins at once, with no k-means, from equal weights and round Gaussians about the means. It is
  // their standard deviation in scaled units, or 0 to take that from the data.
  std::optional<double> circles;
};

// The methods that need no argument, in the order of Start::Method.
inline const std::vector<std::string> kStartNames = {"kmeans++", "random", "farthest", "first", "spaced"};

// Throws unless the data has a row for each of k clusters to start from.
void require_rows(size_t k, const Dataset& data);

// The model's means, with equal weights and round Gaussians. `deviation` is as Start::circles. Taken from the
// data, the variance is the mean of the columns' variances.
Model with_circles(const Model& model, double deviation, const Dataset& data);

// Returns a model with only means, unless the start has circles or brings a whole model of its own.
Model choose_start(const Start& start, FitContext& fit_context);

}  // namespace kstep
