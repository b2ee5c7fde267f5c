// How a replay assigns rows to clusters. The defaults are correct, and each other value imitates a mistake or
// a convention.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

namespace kstep::check {

enum class Distance {
  euclidean,
  manhattan,
  cosine,
  chebyshev,
  negated,             // so that the farthest mean wins
  dot_product,         // |x|² - 2 x·c, without |c|²
  single_cross_term,   // |x|² - x·c + |c|²
  summed_differences,  // squared after the sum, and not before it
  first_column,
  without_first_column,
  without_last_column,
  overflowing  // computed in an integer type, as `AssignRule::overflow` says
};

// An integer type that is too narrow for a squared distance.
struct Overflow {
  enum class Reach { differences, squares, sum };  // the last operation that is done in this type

  int bits = 0;
  bool is_signed = false;
  Reach reach = Reach::squares;

  bool operator==(const Overflow&) const = default;
};

// The matrix between the two offsets in a density's exponent.
enum class Precision { inverse, covariance, inverse_diagonal, identity };

enum class Responsibilities {
  soft,
  hard,      // 1 for the likeliest component
  over_rows  // each component's add up to 1, and not each row's
};

// The numbers that programs use to keep a row's total density from zero, before they divide by it or take its
// logarithm.
inline constexpr double kDensityEpsilons[] = {1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 0x1p-52, 1e-16};

struct AssignRule {
  bool ties_go_high = false;
  bool trusts_labels = false;  // takes any label of the trace that names a cluster
  Distance distance = Distance::euclidean;
  Overflow overflow;
  std::optional<size_t> skipped_cluster;  // one that no row is ever given to
  size_t wrap = 0;                        // if not 0, labels are taken modulo this
  uint64_t tail = 0;                      // how many rows at the end are never assigned
  std::optional<int> tail_cluster;        // where those rows go; if empty, they are left out

  // A component's log density has three terms, and each is multiplied by one of these.
  double weight_power = 1;
  double determinant_power = 1;  // of √det
  double exponent_factor = 1;
  Precision precision = Precision::inverse;
  double least_exponent = -HUGE_VAL;  // a density below exp of this is zero
  bool spreads_lost_rows = false;     // a row whose densities are all zero goes equally to all components
  double density_epsilon = 0;  // added to a row's total density, by which its responsibilities are divided
  double added_variance = 0;   // added to each variance for the densities alone, in scaled units
  Responsibilities responsibilities = Responsibilities::soft;
  double responsibility_power = 1;

  bool operator==(const AssignRule&) const = default;
};

}  // namespace kstep::check
