// The inputs of a replay: the data in float64, and a trace's record. Both are in the dataset's stored units.
#pragma once

#include <algorithm>
#include <cmath>

#include "engine/check/trace/record.h"
#include "engine/check/trace/units.h"

namespace kstep::check {

// The unit roundoff, which is the largest relative error of one operation.
constexpr double kFloat32Roundoff = 0x1p-24;
constexpr double kFloat64Roundoff = 0x1p-53;

// The digits of a record that holds its doubles whole.
inline constexpr PrintedDigits kAllDigits{.significant = 17, .decimals = 400, .fit_float32 = false};
inline constexpr RecordDigits kExactDigits{
    .means = kAllDigits, .weights = kAllDigits, .covariances = kAllDigits, .objective = kAllDigits};

inline bool has_few_decimals(const PrintedDigits& digits) {
  return (!digits.whole || digits.decimals >= 2) && digits.decimals <= 3 && digits.significant <= 6;
}

// How far a value may be off if the other program scaled its column in float32.
struct ScalingError {
  double shift = 0;    // from its offset, in stored units
  double stretch = 0;  // from its divisor, as a fraction of the value
};

// The fitted rows, without the rounding to float32 that a Dataset applies.
struct Float64Points {
  Float64Points(const Dataset& data, Progress& job);
  // Holds only the chosen points.
  Float64Points(const Dataset& data, std::span<const uint64_t> chosen, Progress& job);

  const double* row(uint64_t point) const { return &values[point * d]; }

  uint64_t n;
  size_t d;
  double unit;                     // scaled units to one stored unit
  std::vector<double> values;      // n × d
  std::vector<double> origin;      // where the other program's zero lies, for each column
  std::vector<double> deviation;   // each column's typical standard deviation
  std::vector<double> centre;      // each column's mean, which a program that centres its data subtracts
  std::vector<std::string> names;  // of the columns
  std::vector<bool> is_constant;   // for each column
  bool repeats = false;            // some column has few distinct values, so its sums may round with a bias
  bool is_standardised = false;
  std::vector<ScalingError> scaling_errors;  // for each column; empty if the data is not scaled
  Progress& progress;
};

// The model that a record of the trace holds, and how precisely each of its numbers is known.
struct TracedState {
  TracedState(const TraceRecord& from, const RecordDigits& shown, const Units& units,
              const Float64Points& points);

  // The magnitude that decides the float32 rounding of a coordinate. It is the largest that the value has,
  // whether the program leaves its data as it is, or subtracts the median or the mean.
  double magnitude(size_t j, double value) const {
    return std::max(
        {std::abs(value - float32_origin[j]), std::abs(value), std::abs(value - float32_centre[j])});
  }

  // Sets `is_lenient`, and adds the rounding of the program's own scaling to `uncertainty`.
  void make_lenient(const Float64Points& points);

  const TraceRecord& record;
  RecordDigits digits;  // the format that its numbers are taken to have
  Model model;
  Model uncertainty;                 // how far each number may lie from the program's own
  double objective_uncertainty = 0;  // in scaled units
  // The origin from which float32 rounding is measured. It is the points' `origin`, except in a column that
  // float32 could not hold, such as timestamps, if the trace's digits show that the program used float64.
  // There it is the column's median.
  std::vector<double> float32_origin;
  // The columns' means, if the program may have subtracted them in float32. Otherwise the medians, since an
  // outlier can move a mean far enough to loosen every tolerance.
  std::vector<double> float32_centre;
  // Whether tolerances allow for float32's worst case: formulas that cancel far from the origin, and
  // roundings that all fall the same way.
  bool is_lenient = false;
};

// A clause for each invariant that the record breaks, such as "covariance 2 is not positive definite".
std::vector<std::string> broken_invariants(const TracedState& state, const Float64Points& points,
                                           bool is_start);

// Whether a step can be taken from the model: it is finite, near enough to the data, and positive definite.
bool is_usable(const Model& model);

// Whether the state is unusable only because its covariances are printed with so few decimals, as when a
// variance of 1e-6 reads 0.00.
bool is_singular_as_printed(const TracedState& state);

// Names the first number that is not finite, as in "mean 5 is NaN". Empty if there is none.
std::string first_not_finite(const TraceRecord& record);

}  // namespace kstep::check
