// The ways to choose the first means.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

// Differences in a score below this share of it are rounding, and count as a tie.
constexpr double kTieShare = 1e-6;

struct Start {
  enum class Method { kmeans_plus_plus, random, farthest, first, spaced, rows, model };

  Method method = Method::kmeans_plus_plus;
  size_t k = 0;
  Random random{0};
  std::vector<uint64_t> rows;  // for `rows`: the file's rows, skipped ones counted
  Model model;                 // for `model`
};

// The methods that need no argument, in the order of Start::Method.
inline const std::vector<std::string> kStartNames = {"kmeans++", "random", "farthest", "first", "spaced"};

// Throws unless the data has a row for each of k clusters to start from.
void require_rows(size_t k, const Dataset& data);

Model choose_start(const Start& start, Fitter& fitter);

}  // namespace kstep
