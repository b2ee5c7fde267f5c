// Turns the integer sums of a k-means pass into means and inertias.
#include "engine/backends/float32/exact_sums.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/base/parallel.h"

namespace kstep {
namespace {

// Takes one column of the clusters in turn. Each mean is split into a whole number of quanta and a fraction.
// Then
//
//   Σ (x - mean)² = Σ x² - whole (Σ x + remainder) - count fraction²
//
// and only the last term, which is tiny, is taken in floating point.
class ColumnInertia {
 public:
  ColumnInertia(const Feature& feature, const WideInteger& squares)
      : quantum_(1.0 / feature.quanta_per_unit), squares_(squares) {}

  // Returns the cluster's mean. `count` is positive.
  double add_cluster(Fixed sum, int64_t count) {
    // Nearly every sum is below this, and then takes much less work.
    constexpr int64_t kSmall = int64_t{1} << 62;
    constexpr int64_t kSmallMean = kSmall / kMaxClusters;
    if (const bool is_small = -kSmall < sum && sum < kSmall; is_small) {
      const auto narrow = static_cast<int64_t>(sum);
      const int64_t whole = narrow / count;
      if (std::abs(whole) < kSmallMean) {
        small_products_ += Fixed{whole} * (narrow + narrow % count);
        return mean_of(static_cast<double>(whole), narrow % count, count);
      }
    }
    const Fixed whole = sum / count;
    const auto remainder = static_cast<int64_t>(sum - whole * count);
    squares_.add_product(-whole, sum + remainder);
    return mean_of(static_cast<double>(whole), remainder, count);
  }

  // About the clusters' means.
  double inertia() const {
    WideInteger squares = squares_;
    squares.add_product(-1, small_products_);
    return std::max(0.0, squares.to_double() - fractions_) * quantum_ * quantum_;
  }

 private:
  double mean_of(double whole, int64_t remainder, int64_t count) {
    const double fraction = static_cast<double>(remainder) / static_cast<double>(count);
    fractions_ += static_cast<double>(count) * fraction * fraction;
    return (whole + fraction) * quantum_;
  }

  double quantum_;
  WideInteger squares_;
  Fixed small_products_ = 0;  // still to be taken from `squares_`
  double fractions_ = 0;
};

}  // namespace

void ExactSums::add(const ExactSums& other) {
  for (size_t c = 0; c < counts.size(); ++c) counts[c] += other.counts[c];
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += other.sums[i];
  changed += other.changed;
}

Sums SumsFinisher::finish(const ExactSums& exact, std::vector<double> centroids) {
  constexpr size_t kLeastSumsInSlice = 2048;  // so that a small model stays on one thread
  const size_t k = exact.counts.size();
  const size_t d = data_.d();
  Sums result{{exact.counts.begin(), exact.counts.end()}, std::move(centroids)};
  result.changed = exact.changed;
  // The threads only fill these in. They are added up afterwards in one order, so threads change no bit.
  std::vector<double> inertias(d);
  shifts_.resize(d * k);
  Slices(d, std::max<size_t>(8, kLeastSumsInSlice / k), thread_count())
      .run([&](size_t, size_t begin, size_t end) {
        std::vector<ColumnInertia> columns;
        for (size_t j = begin; j < end; ++j) columns.emplace_back(data_.features()[j], squares_[j]);
        // The shifts of a few clusters are transposed together, so that both layouts are visited a cache line
        // at a time.
        constexpr size_t kAtOnce = 8;
        std::vector<std::array<double, kAtOnce>> shifts(end - begin);
        for (size_t first = 0; first < k; first += kAtOnce) {
          const size_t count = std::min(kAtOnce, k - first);
          for (size_t c = first; c < first + count; ++c) {
            const int64_t size = exact.counts[c];
            for (size_t j = begin; j < end; ++j) {
              // The processor does not foresee such a stride.
              const size_t ahead = std::min(c + 2, k - 1) * d + j;
              __builtin_prefetch(&exact.sums[ahead]);
              __builtin_prefetch(&result.means[ahead], 1);
              double& mean = result.means[c * d + j];
              const double centroid = mean;
              if (size > 0) mean = columns[j - begin].add_cluster(exact.sums[c * d + j], size);
              shifts[j - begin][c - first] =
                  static_cast<double>(size) * (mean - centroid) * (mean - centroid);
            }
          }
          for (size_t j = begin; j < end; ++j)
            std::copy_n(shifts[j - begin].begin(), count, &shifts_[j * k + first]);
        }
        std::ranges::transform(columns, &inertias[begin], &ColumnInertia::inertia);
      });
  result.inertia_at_means = std::accumulate(inertias.begin(), inertias.end(), 0.0);
  result.objective = std::accumulate(shifts_.begin(), shifts_.end(), 0.0) + result.inertia_at_means;
  return result;
}

}  // namespace kstep
