// Finds the quantiles that shape the grid of the Hilbert curve.
#include "engine/data/tiles.h"

#include "engine/base/parallel.h"
#include "engine/data/dataset.h"
#include "engine/data/sorting.h"

namespace kstep {

std::vector<float> curve_knots(const Dataset& data) {
  const size_t count = data.sample().size();
  std::vector<double> columns[2] = {std::vector<double>(count), std::vector<double>(count)};
  Slices(count, 2048, 64).run([&](size_t, size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const std::vector<float> point = data.float_point(data.sample()[i]);
      for (size_t j = 0; j < 2; ++j) columns[j][i] = point[j];
    }
  });
  std::vector<float> knots;
  for (std::vector<double>& values : columns) {
    sort_values(values);
    for (size_t span = 0; span < kCurveKnots; ++span)
      knots.push_back(static_cast<float>(values[span * (count - 1) / kCurveSpans]));
  }
  return knots;
}

}  // namespace kstep
