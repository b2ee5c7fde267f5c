// Turns sums into moments, and merges moments.
#include "engine/check/replay/moments.h"

#include <algorithm>

namespace kstep::check {

Moments OffsetSums::finish(std::span<const double> old_mean) const {
  const size_t d = sums.size();
  Moments moments{mass, {old_mean.begin(), old_mean.end()}, squares};
  for (size_t i = 0; i < d && mass > 0; ++i) {
    const double shift = sums[i] / mass;
    moments.mean[i] += shift;
    double& own = moments.scatter[squares.size() == d ? i : i * d + i];
    own = std::max(0.0, own - shift * sums[i]);
    for (size_t j = 0; j < i && squares.size() != d; ++j) {
      moments.scatter[i * d + j] -= shift * sums[j];
      moments.scatter[j * d + i] = moments.scatter[i * d + j];
    }
  }
  return moments;
}

void Moments::merge(const Moments& other) {
  if (other.mass == 0) return;
  const size_t d = mean.size();
  const double fraction = other.mass / (mass + other.mass);
  for (size_t at = 0; at < scatter.size(); ++at) {
    const size_t i = scatter.size() == d ? at : at / d;
    scatter[at] +=
        other.scatter[at] + mass * fraction * (other.mean[i] - mean[i]) * (other.mean[at % d] - mean[at % d]);
  }
  for (size_t j = 0; j < d; ++j) mean[j] += fraction * (other.mean[j] - mean[j]);
  mass += other.mass;
}

}  // namespace kstep::check
