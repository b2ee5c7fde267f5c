// The colour codes that show any column of the table.
#include "engine/raster/column_colours.h"

#include <cmath>

namespace kstep {
namespace {

// The coordinates at which the ramp begins and ends.
std::pair<float, float> ramp_range(const Dataset& data, const std::vector<float>& coordinates) {
  std::vector<float> sample;
  for (const uint32_t point : data.sample()) {
    if (!std::isnan(coordinates[point])) sample.push_back(coordinates[point]);
  }
  if (sample.empty()) return {0, 0};
  std::ranges::sort(sample);
  const size_t tail = sample.size() / 100;
  if (sample[tail] == sample[sample.size() - 1 - tail]) return {sample.front(), sample.back()};
  return {sample[tail], sample[sample.size() - 1 - tail]};
}

}  // namespace

ColumnColours read_column_colours(const Dataset& data, size_t column) {
  const UnfittedColumn source(data, column, false);
  const PointValues coordinates = source.coordinates(data);
  const auto [low, high] = ramp_range(data, *coordinates);
  ColumnColours colours{.column = column,
                        .levels = source.levels(),
                        .low = source.origin() + source.step() * low,
                        .high = source.origin() + source.step() * high};
  std::vector<uint16_t> codes(data.n());
  for (size_t point = 0; point < codes.size(); ++point) {
    const float coordinate = (*coordinates)[point];
    colours.has_lower |= coordinate < low;
    colours.has_higher |= coordinate > high;
    if (std::isnan(coordinate)) {
      colours.has_missing = true;
    } else if (colours.is_ramp()) {
      const float fraction = high > low ? std::clamp((coordinate - low) / (high - low), 0.0F, 1.0F) : 0.5F;
      codes[point] = static_cast<uint16_t>(1 + fraction * (ColumnColours::kRampCodes - 0.5F));
    } else {
      codes[point] = static_cast<uint16_t>(1 + coordinate);
    }
  }
  colours.codes = std::make_shared<std::vector<uint16_t>>(std::move(codes));
  return colours;
}

}  // namespace kstep
