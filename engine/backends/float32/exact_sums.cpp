// Turns the integer sums of a k-means pass into means and inertias.
#include "engine/backends/float32/exact_sums.h"

#include <algorithm>

namespace kstep {

void ExactSums::add(const ExactSums& other) {
  for (size_t c = 0; c < counts.size(); ++c) counts[c] += other.counts[c];
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += other.sums[i];
  changed += other.changed;
}

Sums ExactSums::finish(const Model& centroids, const Dataset& data) const {
  Sums result{{counts.begin(), counts.end()}, centroids.means};
  result.changed = changed;
  for (size_t j = 0; j < data.d(); ++j) {
    const double quantum = 1.0 / data.features()[j].quanta_per_unit;
    // Each mean is split into a whole number of quanta and a fraction. Then
    //   Σ (x - mean)² = Σ x² - whole (Σ x + remainder) - count fraction²
    // and only the last term, which is tiny, is taken in floating point.
    WideInteger squares = data.features()[j].squares;
    double fractions = 0;
    for (size_t c = 0; c < counts.size(); ++c) {
      if (counts[c] == 0) continue;
      const size_t at = c * data.d() + j;
      const auto count = static_cast<double>(counts[c]);
      const Fixed whole = sums[at] / counts[c];
      const Fixed remainder = sums[at] - whole * counts[c];
      const double fraction = static_cast<double>(remainder) / count;
      squares.add_product(-whole, sums[at] + remainder);
      fractions += count * fraction * fraction;
      result.means[at] = (static_cast<double>(whole) + fraction) * quantum;
      const double offset = result.means[at] - centroids.means[at];
      result.objective += count * offset * offset;
    }
    result.inertia_at_means += std::max(0.0, squares.to_double() - fractions) * quantum * quantum;
  }
  result.objective += result.inertia_at_means;
  return result;
}

}  // namespace kstep
