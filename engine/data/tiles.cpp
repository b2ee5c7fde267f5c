// Finds the quantiles that shape the grid of the Hilbert curve.
#include "engine/data/tiles.h"

#include <algorithm>

#include "engine/data/dataset.h"

namespace kstep {

std::vector<float> curve_knots(const Dataset& data) {
  std::vector<float> knots;
  std::vector<float> values(data.sample().size());
  for (size_t j = 0; j < 2; ++j) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = data.float_point(data.sample()[i])[j];
    std::sort(values.begin(), values.end());
    for (size_t span = 0; span < kCurveKnots; ++span) {
      knots.push_back(values[span * (values.size() - 1) / kCurveSpans]);
    }
  }
  return knots;
}

}  // namespace kstep
