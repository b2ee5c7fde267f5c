// What programs compute in place of a squared Euclidean distance. It is a header so that replay.cpp can
// inline it.
#pragma once

#include "engine/check/replay/cluster_cost.h"

namespace kstep::check {

// The squared distance in an integer type, to which the mean is cast. It is returned in stored units.
inline double overflowing_distance(const Float64Points& points, const double* x, const double* mean,
                                   const Overflow& type) {
  const double range = std::ldexp(1.0, type.bits);
  const double least = type.is_signed ? -range / 2 : 0;
  const auto wrapped = [&](double value) { return value - range * std::floor((value - least) / range); };
  double sum = 0;
  for (size_t j = 0; j < points.d; ++j) {
    const double row = std::round((x[j] - points.origin[j]) * points.unit);
    const double centre = std::trunc((mean[j] - points.origin[j]) * points.unit * (1 + 1e-12));
    // A square wraps to the same value whether or not its difference has wrapped.
    sum += type.reach == Overflow::Reach::differences ? square(wrapped(row - centre))
                                                      : wrapped(square(row - centre));
  }
  return (type.reach == Overflow::Reach::sum ? wrapped(sum) : sum) / square(points.unit);
}

// The cost of giving row `x` to `mean` under the rule's distance. For a true distance it is the square, and
// for cosine the squared distance between unit vectors. Some others can be negative.
inline double wrong_squared_distance(const Float64Points& points, const double* x, const double* mean,
                                     const AssignRule& rule) {
  const size_t d = points.d;
  const auto sum_of = [&](const auto& term) {
    double sum = 0;
    for (size_t j = 0; j < d; ++j) sum += term(j);
    return sum;
  };
  const auto gap = [&](size_t j) { return x[j] - mean[j]; };
  const auto squares = [&] { return sum_of([&](size_t j) { return square(gap(j)); }); };
  const auto dot = [&](const double* a, const double* b) {
    return sum_of([&](size_t j) { return (a[j] - points.origin[j]) * (b[j] - points.origin[j]); });
  };
  switch (rule.distance) {
    case Distance::euclidean: break;
    case Distance::manhattan: return square(sum_of([&](size_t j) { return std::abs(gap(j)); }));
    case Distance::cosine: {
      const double lengths = std::sqrt(dot(x, x)) * std::sqrt(dot(mean, mean));
      return lengths > 0 ? std::max(0.0, 2 - 2 * dot(x, mean) / lengths) : 2;
    }
    case Distance::chebyshev: {
      double widest = 0;
      for (size_t j = 0; j < d; ++j) widest = std::max(widest, std::abs(gap(j)));
      return square(widest);
    }
    case Distance::negated: return -squares();
    case Distance::dot_product: return squares() - dot(mean, mean);
    case Distance::single_cross_term: return squares() + dot(x, mean);
    case Distance::summed_differences: return square(sum_of(gap));
    case Distance::first_column: return square(gap(0));
    case Distance::without_first_column: return squares() - square(gap(0));
    case Distance::without_last_column: return squares() - square(gap(d - 1));
    case Distance::overflowing: return overflowing_distance(points, x, mean, rule.overflow);
  }
  return squares();
}

}  // namespace kstep::check
