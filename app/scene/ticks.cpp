// Round values along an axis, in the file's units.
#include "app/scene/ticks.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"

namespace kstep {

double round_interval(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

std::vector<Tick> ticks_for(const Axis& axis, double from, double to, double spacing) {
  std::vector<Tick> ticks;
  if (axis.column == kStripAxis) return ticks;
  const double low = axis.origin + axis.step * from;
  const double high = axis.origin + axis.step * to;
  // Ticks are never closer than a double can tell apart.
  const double interval = round_interval(std::max(spacing * axis.step, 1e-14 * std::abs(low)));
  const double first = std::ceil(low / interval);
  for (int i = 0; i < 1000 && (first + i) * interval <= high; ++i) {
    const double value = (first + i) * interval;
    std::string label = to_resolution(value, interval);
    if (std::max(-low, high) < 1e4) std::erase(label, ',');  // they may be years
    if (label.starts_with('-')) label.replace(0, 1, "−");
    ticks.push_back({(value - axis.origin) / axis.step, std::move(label)});
  }
  return ticks;
}

}  // namespace kstep
