// The data in float64 and a trace's records, brought into the dataset's stored units.
#pragma once

#include <cmath>

#include "engine/check/record.h"

namespace kstep::check {

constexpr double kSingleRoundoff = 0x1p-24;
constexpr double kDoubleRoundoff = 0x1p-53;

// How far a program that scales a column in float32 may put a value from where float64 does.
struct ScalingError {
  double shift = 0;    // from its offset, in stored units
  double stretch = 0;  // from its divisor, as a share of the value
};

struct Points {
  Points(const Dataset& data, Progress& job);
  Points(const Dataset& data, std::span<const uint64_t> chosen, Progress& job);  // just these

  const double* row(uint64_t point) const { return &values[point * d]; }

  uint64_t n;
  size_t d;
  double unit;                    // scaled units to one stored unit
  std::vector<double> values;     // n × d
  std::vector<double> zero;       // the origin of the space that the other program works in
  std::vector<double> deviation;  // typical, of each column
  bool repeats = false;  // a column has few distinct values, so that sums of them may round with a bias
  bool is_standardised = false;
  std::vector<ScalingError> scaling_errors;  // for each column; empty if the data is not scaled
  Progress& progress;
};

// What a record claims, and how finely.
struct Claim {
  Claim(const TraceRecord& from, const Printing& printing, const Units& units, const Points& points);

  // The size that float32 would see in a coordinate, whether or not the program centres its data.
  double reach(size_t j, double value) const {
    return std::max(std::abs(value - single_zero[j]), std::abs(value));
  }

  // Sets `is_lenient`, and blurs the numbers by the rounding of the program's own scaling.
  void make_lenient(const Points& points);

  const TraceRecord& record;
  Model model;
  Model blur;                 // how far each number may lie from the program's own
  double objective_blur = 0;  // in scaled units
  // `zero`, but the column's median where float32 would lose the column and the trace shows that it was not.
  std::vector<double> single_zero;
  // Allows float32 its worst: formulas that cancel far from the origin, and roundings that all fall one way.
  bool is_lenient = false;
};

// What must always hold of a record, and does not, a clause for each.
std::vector<std::string> broken_invariants(const Claim& claim, const Points& points, bool is_start);

// Whether a step can be taken from it: finite, within reach of the data, and positive definite.
bool is_usable(const Model& model);

// Such as "mean 5 is NaN". Empty if all is finite.
std::string first_not_finite(const TraceRecord& record);

}  // namespace kstep::check
