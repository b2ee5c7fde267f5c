// Chooses the range and the ticks of a chart's axis. Positions are fractions of the axis's length.
#pragma once

#include <span>

#include "app/scene/chart/chart.h"

namespace kstep {

struct FittedAxis {
  bool logarithmic = false;
  bool whole_numbers = false;
  double low = 0;  // the values at the two ends
  double high = 1;
  double least = 0;  // the extremes of the values that it was fitted to
  double most = 0;
  double zero_gap = 0;          // on a logarithmic axis that shows zero, the fraction between zero and `low`
  std::vector<AxisTick> ticks;  // ascending

  double fraction_of(double value) const;
  // The inverse of `fraction_of`, kept between `least` and `most`, and rounded on an axis of whole numbers.
  double value_at(double fraction) const;
};

// False for NaN and the infinities, and for values so large that their differences could overflow.
bool is_plottable(double value);

// Whether a linear axis stops at its extreme values, or may reach out to the ticks beyond them.
enum class AxisEnds { exact, rounded };

// Covers the plottable ones of `values` and of `axis.covers`, with ticks about `tick_gap` or more apart.
FittedAxis fit_axis(const ChartAxis& axis, std::span<const double> values, double tick_gap, AxisEnds ends);

// A value to so many significant digits, in the notation of the ticks: "−1,130.26", "14", "2.5e−7".
std::string chart_number(double value, int digits);
// A value that a user chose, with all of its digits: "0.002", "1e−6".
std::string chart_number(double value);
// A share from 0 to 1, as in "37%". It says "0%" or "100%" only where that is exact.
std::string percent(double share);

}  // namespace kstep
