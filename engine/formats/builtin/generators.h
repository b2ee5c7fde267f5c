// Synthetic data, read as "NAME" or "NAME:n=1e8,k=16,d=2,seed=1".
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/base/random.h"

namespace kstep {

struct Generator {
  std::string name, title;
};

const std::vector<Generator>& generators();

// A Gaussian that a generator draws from. Beyond its first two axes it is round.
struct TrueComponent {
  std::vector<double> mean;
  double variance = 0;            // along each further axis
  std::array<double, 3> plane{};  // the covariance of the first two: xx, xy, yy

  double covariance(size_t i, size_t j) const {
    return i < 2 && j < 2 ? plane[i + j] : i == j ? variance : 0;
  }
};

// The mixture that a generator draws from. Empty unless the location names a generator of Gaussians.
std::vector<TrueComponent> true_components(const std::string& location);

// Two standard normal numbers, the same on every machine.
std::array<double, 2> normal_pair(const Random& random, uint64_t index);

}  // namespace kstep
