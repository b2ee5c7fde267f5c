// The moments of a weighted set of rows, and the sums from which a replay gets them.
#pragma once

#include <span>
#include <vector>

namespace kstep::check {

// The mass, mean and scatter of a weighted set of rows.
struct Moments {
  double mass = 0;
  std::vector<double> mean;     // the old mean, if there is no mass
  std::vector<double> scatter;  // summed about the mean: d × d, or the diagonal alone

  double squares(size_t j) const { return scatter[scatter.size() == mean.size() ? j : j * mean.size() + j]; }
  void merge(const Moments& other);
};

// Sums about the old mean, which `finish` turns into moments.
struct OffsetSums {
  OffsetSums(size_t d, bool full) : sums(d), squares(full ? d * d : d) {}

  void add(const double* offset, double weight) {
    const size_t d = sums.size();
    mass += weight;
    for (size_t i = 0; i < d; ++i) {
      const double weighted = weight * offset[i];
      sums[i] += weighted;
      if (squares.size() == d) {
        squares[i] += weighted * offset[i];
      } else {
        for (size_t j = 0; j <= i; ++j) squares[i * d + j] += weighted * offset[j];
      }
    }
  }

  Moments finish(std::span<const double> old_mean) const;

  double mass = 0;
  std::vector<double> sums;
  std::vector<double> squares;
};

}  // namespace kstep::check
