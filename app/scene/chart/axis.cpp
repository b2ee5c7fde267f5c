// Chooses the range and the ticks of a chart's axis.
#include "app/scene/chart/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/scene/ticks.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr double kLargest = 1e300;
constexpr double kSmallest = 1e-290;  // anything smaller counts as zero
constexpr double kSlack = 1e-9;       // keeps a value that lies on a tick from being rounded past it

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)) + kSlack)); }

std::string scientific(double value, int exponent, int decimals) {
  return value == 0 ? "0" : fmt::format("{:.{}f}e{}", value / std::pow(10, exponent), decimals, exponent);
}

// All labels of an axis share one notation, which is the plain one unless the scientific one is much shorter.
std::string linear_label(double value, double interval, double largest) {
  constexpr size_t kLongestPlain = 8;
  const int exponent = exponent_of(largest);
  const int decimals = std::max(0, exponent - exponent_of(interval));
  const size_t scientific_length = scientific(largest, exponent, decimals).size();
  const std::string longest = to_resolution(largest, interval);
  const bool is_plain = longest.find('e') == std::string::npos &&
                        longest.size() <= std::max(kLongestPlain, scientific_length + 3);
  return with_minus_signs(is_plain ? to_resolution(value, interval) : scientific(value, exponent, decimals));
}

void fit_linear(FittedAxis& fitted, const ChartAxis& axis, double tick_gap, AxisEnds ends) {
  fitted.low = fitted.least;
  fitted.high = fitted.most;
  const double size = std::max(std::abs(fitted.low), std::abs(fitted.high));
  if (fitted.high - fitted.low <= std::max(axis.relative_noise * size, kSmallest)) {
    const double margin = size < kSmallest || (axis.whole_numbers && size < 1e9) ? 1 : size / 10;
    fitted.low = fitted.low >= 0 ? std::max(0.0, fitted.low - margin) : fitted.low - margin;
    fitted.high += margin;
  }
  const double interval =
      std::max(round_interval((fitted.high - fitted.low) * tick_gap), axis.whole_numbers ? 1.0 : 0.0);

  // From here on, positions are counted in intervals.
  const double low = fitted.low / interval;
  const double high = fitted.high / interval;
  double first = std::ceil(low - kSlack);
  double last = std::floor(high + kSlack);
  if (ends == AxisEnds::rounded) {
    // Reach out to a tick that is near, and farther if need be, until two ticks give the scale.
    constexpr double kNear = 0.35;
    if (low - (first - 1) < kNear) --first;
    if (last + 1 - high < kNear) ++last;
    while (last - first < 1) low - (first - 1) < last + 1 - high ? --first : ++last;
    fitted.low = std::min(fitted.low, first * interval);
    fitted.high = std::max(fitted.high, last * interval);
  }
  const double largest = std::max({std::abs(first), std::abs(last), 1.0}) * interval;
  for (int i = 0; i <= last - first; ++i) {
    const double value = (first + i) * interval;
    fitted.ticks.push_back({value, linear_label(value, interval, largest)});
  }
}

// The values 1, 2 and 5 times a power of ten, from the last that is not above `low` to the first that is not
// below `high`. There are at least two.
std::vector<double> one_two_five(double low, double high) {
  std::vector<double> values;
  for (int exponent = exponent_of(low);; ++exponent) {
    for (const double mantissa : {1, 2, 5}) {
      const double value = mantissa * std::pow(10, exponent);
      if (value <= low * (1 + kSlack)) values.clear();
      values.push_back(value);
      if (value >= high * (1 - kSlack) && values.size() > 1) return values;
    }
  }
}

// `low` is the least positive value. `tick_gap` is a fraction of the logarithmic part of the axis.
void fit_logarithmic(FittedAxis& fitted, double low, double tick_gap) {
  std::vector<double> values = one_two_five(low, fitted.most);
  fitted.low = values.front();
  fitted.high = values.back();
  if (std::log10(2) < tick_gap * (std::log10(fitted.high) - std::log10(fitted.low))) {
    const int bottom = exponent_of(low);
    const int top = std::max(bottom + 1, static_cast<int>(std::ceil(std::log10(fitted.most) - kSlack)));
    const int stride = std::clamp(static_cast<int>(std::ceil(tick_gap * (top - bottom))), 1, top - bottom);
    fitted.low = std::pow(10, bottom);
    fitted.high = std::pow(10, top);
    values.clear();
    for (int exponent = bottom + (top - bottom) % stride; exponent <= top; exponent += stride)
      values.push_back(std::pow(10, exponent));
  }
  for (const double value : values) {
    const int exponent = exponent_of(value);
    const bool is_plain = exponent >= -3 && exponent <= 4;
    fitted.ticks.push_back(
        {value, with_minus_signs(is_plain ? rounded(value, 1) : scientific(value, exponent, 0))});
  }
}

}  // namespace

bool is_plottable(double value) { return std::abs(value) < kLargest; }

double FittedAxis::fraction_of(double value) const {
  if (!logarithmic) return (value - low) / (high - low);
  if (value < kSmallest) return 0;
  return std::lerp(zero_gap, 1.0, (std::log(value) - std::log(low)) / (std::log(high) - std::log(low)));
}

double FittedAxis::value_at(double fraction) const {
  double value = 0;
  if (!logarithmic) {
    value = std::lerp(low, high, fraction);
  } else if (fraction >= zero_gap / 2) {
    value = std::exp(std::lerp(std::log(low), std::log(high), (fraction - zero_gap) / (1 - zero_gap)));
  }
  value = std::clamp(value, least, most);
  return whole_numbers ? std::round(value) : value;
}

FittedAxis fit_axis(const ChartAxis& axis, std::span<const double> values, double tick_gap, AxisEnds ends) {
  FittedAxis fitted{.logarithmic = axis.logarithmic,
                    .whole_numbers = axis.whole_numbers,
                    .least = kLargest,
                    .most = -kLargest};
  double least_positive = kLargest;
  for (const std::span<const double> list : {values, std::span<const double>(axis.covers)}) {
    for (const double value : list) {
      if (!is_plottable(value)) continue;
      fitted.least = std::min(fitted.least, value);
      fitted.most = std::max(fitted.most, value);
      if (value >= kSmallest) least_positive = std::min(least_positive, value);
    }
  }
  if (fitted.least > fitted.most) {
    fitted.least = 0;
    fitted.most = 0;
  }
  tick_gap = std::clamp(tick_gap, 0.01, 1.0);
  if (!axis.logarithmic) {
    fit_linear(fitted, axis, tick_gap, ends);
    return fitted;
  }
  if (fitted.least < kSmallest) {
    fitted.zero_gap = std::clamp(tick_gap, 0.22, 0.4);
    fitted.ticks.push_back({0, "0"});
  }
  if (fitted.most < kSmallest) {
    fitted.low = 1;
    fitted.high = 10;
  } else {
    fit_logarithmic(fitted, least_positive, tick_gap / (1 - fitted.zero_gap));
  }
  return fitted;
}

std::string chart_number(double value, int digits) {
  const double size = std::abs(value);
  if (!is_plottable(value)) return with_minus_signs(fmt::format("{:.3g}", value));
  if (value == std::round(value) && size < 1e6) return with_minus_signs(to_resolution(value, 1));
  if (size >= 1e-3 && size < std::pow(10, digits + 2)) return with_minus_signs(rounded(value, digits));
  return with_minus_signs(size < kSmallest ? "0" : scientific(value, exponent_of(value), digits - 1));
}

std::string chart_number(double value) {
  return value == std::round(value) ? chart_number(value, 6) : with_minus_signs(shortest(value));
}

std::string percent(double share) {
  if (share > 0 && share < 0.005) return "<1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return fmt::format("{:.0f}%", 100 * share);
}

}  // namespace kstep
