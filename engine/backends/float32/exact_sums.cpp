// Turns the integer sums of a k-means pass into means and inertias.
#include "engine/backends/float32/exact_sums.h"

#include <algorithm>
#include <numeric>

#include "engine/base/parallel.h"

namespace kstep {
namespace {

constexpr size_t kLeastSumsInSlice = 8192;  // so that a small model stays on one thread

struct Quotient {
  Fixed whole;
  double whole_as_double;
  int64_t remainder;
};

// Nearly every sum fits 64 bits, where dividing is several times as fast.
Quotient divided(Fixed sum, int64_t count) {
  if (const auto narrow = static_cast<int64_t>(sum); narrow == sum) {
    const int64_t whole = narrow / count;
    return {whole, static_cast<double>(whole), narrow % count};
  }
  const Fixed whole = sum / count;
  return {whole, static_cast<double>(whole), static_cast<int64_t>(sum - whole * count)};
}

}  // namespace

void ExactSums::add(const ExactSums& other) {
  for (size_t c = 0; c < counts.size(); ++c) counts[c] += other.counts[c];
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += other.sums[i];
  changed += other.changed;
}

Sums ExactSums::finish(const Model& centroids, const Dataset& data) const {
  const size_t k = counts.size();
  const size_t d = data.d();
  Sums result{{counts.begin(), counts.end()}, centroids.means};
  result.changed = changed;
  // The threads only fill these in. They are added up afterwards in one order, so threads change no bit.
  std::vector<double> inertias(d);
  // For each column and cluster, count × (mean - centroid)².
  const auto shifts = std::make_unique_for_overwrite<double[]>(d * k);
  Slices(d, std::max<size_t>(8, kLeastSumsInSlice / k), 64).run([&](size_t, size_t begin, size_t end) {
    for (size_t j = begin; j < end; ++j) {
      const double quantum = 1.0 / data.features()[j].quanta_per_unit;
      // Each mean is split into a whole number of quanta and a fraction. Then
      //   Σ (x - mean)² = Σ x² - whole (Σ x + remainder) - count fraction²
      // and only the last term, which is tiny, is taken in floating point.
      WideInteger squares = data.features()[j].squares;
      double fractions = 0;
      for (size_t c = 0; c < k; ++c) {
        shifts[j * k + c] = 0;
        if (counts[c] == 0) continue;
        const size_t at = c * d + j;
        const auto count = static_cast<double>(counts[c]);
        const Quotient mean = divided(sums[at], counts[c]);
        const double fraction = static_cast<double>(mean.remainder) / count;
        squares.add_product(-mean.whole, sums[at] + mean.remainder);
        fractions += count * fraction * fraction;
        result.means[at] = (mean.whole_as_double + fraction) * quantum;
        const double offset = result.means[at] - centroids.means[at];
        shifts[j * k + c] = count * offset * offset;
      }
      inertias[j] = std::max(0.0, squares.to_double() - fractions) * quantum * quantum;
    }
  });
  result.inertia_at_means = std::accumulate(inertias.begin(), inertias.end(), 0.0);
  result.objective = std::accumulate(&shifts[0], &shifts[0] + d * k, 0.0) + result.inertia_at_means;
  return result;
}

}  // namespace kstep
