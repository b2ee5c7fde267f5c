// Round values along an axis, in the file's units.
#include "app/scene/ticks.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr int kMostTicks = 1000;

std::string label_of(double value, double resolution, double largest) {
  return with_minus_signs(without_comma_if_year(to_resolution(value, resolution), largest));
}

double coordinate_of_cell(const Axis& axis, double cell) {
  return axis.coordinate_of(transformed(axis.transform, cell));
}

// Evenly spaced in the units of the table's cells.
std::vector<Tick> even_ticks(const Axis& axis, double low, double high, double least_interval) {
  std::vector<Tick> ticks;
  // Ticks are never closer than a double can tell apart.
  const double interval = round_interval(std::max(least_interval, 1e-14 * std::abs(low)));
  const double first = std::ceil(low / interval);
  for (int i = 0; i < kMostTicks && (first + i) * interval <= high; ++i) {
    const double value = (first + i) * interval;
    const double coordinate = coordinate_of_cell(axis, value);
    if (std::isfinite(coordinate))
      ticks.push_back({coordinate, label_of(value, interval, std::max(-low, high))});
  }
  return ticks;
}

std::vector<Tick> level_ticks(const std::vector<std::string>& levels, double from, double to,
                              double spacing) {
  constexpr size_t kMostLetters = 12;
  std::vector<Tick> ticks;
  const auto stride = static_cast<size_t>(std::clamp(std::ceil(spacing / 2), 1.0, 1e6));
  for (size_t level = 0; level < levels.size(); level += stride) {
    const auto coordinate = static_cast<double>(level);
    if (coordinate >= from && coordinate <= to)
      ticks.push_back({coordinate, abridged(levels[level], kMostLetters)});
  }
  return ticks;
}

// Zero and the powers of ten come first, and then their multiples wherever there is room. A view that is too
// narrow to hold three of those gets even ticks.
std::vector<Tick> transformed_ticks(const Axis& axis, double from, double to, double spacing) {
  constexpr double kLargestCell = 1e300;
  const auto cell_at = [&](double coordinate, double beyond) {
    const double cell = untransformed(axis.transform, axis.value_at(coordinate));
    return std::isfinite(cell) ? cell : beyond;
  };
  const double low = cell_at(from, axis.value_at(from) < 0 ? 0 : kLargestCell);
  const double high = cell_at(to, axis.value_at(to) < 0 ? 0 : kLargestCell);
  std::vector<Tick> ticks;
  if (!(high > low)) return ticks;
  const auto offer = [&](double cell, double resolution) {
    const double coordinate = coordinate_of_cell(axis, cell);
    const auto is_near = [&](const Tick& tick) {
      return std::abs(tick.coordinate - coordinate) < 0.7 * spacing;
    };
    if (coordinate >= from && coordinate <= to && std::ranges::none_of(ticks, is_near))
      ticks.push_back({coordinate, label_of(cell, resolution, high)});
  };
  offer(0, 1);
  const int highest_power = high > 0 ? static_cast<int>(std::floor(std::log10(high))) : -301;
  const int lowest_power = low > 0 ? static_cast<int>(std::floor(std::log10(low))) : highest_power - 12;
  for (const double multiple : {1, 5, 2}) {
    for (int power = highest_power; power >= std::max(lowest_power, -300); --power)
      offer(multiple * std::pow(10, power), std::pow(10, std::min(power, power > 6 ? power : 0)));
  }
  if (ticks.size() < 3) {
    // The cells lie closest together at the high end.
    const double widest_gap = high - cell_at(std::max(from, to - spacing), low);
    std::vector<Tick> even = even_ticks(axis, low, high, std::max(widest_gap, 1e-300));
    if (even.size() > ticks.size()) return even;
  }
  std::ranges::sort(ticks, {}, &Tick::coordinate);
  return ticks;
}

}  // namespace

std::string with_minus_signs(std::string text) {
  for (size_t at = text.find('-'); at != std::string::npos; at = text.find('-', at)) text.replace(at, 1, "−");
  return text;
}

std::string without_comma_if_year(std::string text, double size) {
  if (std::abs(size) < 1e4) std::erase(text, ',');
  return text;
}

double round_interval(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

std::vector<Tick> ticks_for(const Axis& axis, double from, double to, double spacing) {
  if (axis.column == kStripAxis) return {};
  if (axis.has_levels()) return level_ticks(axis.unfitted->levels(), from, to, spacing);
  if (axis.transform != TransformKind::none) return transformed_ticks(axis, from, to, spacing);
  return even_ticks(axis, axis.value_at(from), axis.value_at(to), spacing * axis.step);
}

}  // namespace kstep
