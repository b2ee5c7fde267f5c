// The plane that a dataset is seen in: two of its columns, or its first two principal components.
#include "engine/data/plane.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kstep {
namespace {

std::vector<double> sorted_sample(const Dataset& data, const std::vector<double>& weights) {
  std::vector<double> coordinates(data.sample().size());
  for (size_t i = 0; i < coordinates.size(); ++i) {
    const std::vector<float> point = data.float_point(data.sample()[i]);
    coordinates[i] = std::inner_product(weights.begin(), weights.end(), point.begin(), 0.0);
  }
  std::sort(coordinates.begin(), coordinates.end());
  return coordinates;
}

// Covers [least, most], unless a few far points would shrink all the others to a dot.
void frame(Axis& axis, const std::vector<double>& sample, double least, double most) {
  const size_t tail = sample.size() / 200;
  const double low = sample[tail];
  const double high = sample[sample.size() - 1 - tail];
  const double reach = high > low ? 3 * (high - low) : INFINITY;
  axis.low = least < low - reach ? *std::lower_bound(sample.begin(), sample.end(), low - reach) : least;
  axis.high =
      most > high + reach ? *(std::upper_bound(sample.begin(), sample.end(), high + reach) - 1) : most;
  if (!(axis.high - axis.low > 1e-30)) {
    axis.low -= 1;
    axis.high += 1;
  }
}

Axis column_axis(const Dataset& data, size_t column) {
  const Feature& feature = data.features()[column];
  Axis axis{static_cast<int>(column), feature.name, std::vector<double>(data.d()), feature.centre,
            feature.step};
  axis.weights[column] = 1;
  frame(axis, sorted_sample(data, axis.weights), feature.least, feature.most);
  return axis;
}

Axis principal_axis(const Dataset& data, const std::vector<double>& mean, const Spectrum& spectrum,
                    size_t rank) {
  const double* vector = &spectrum.vectors[rank * data.d()];
  const double total = std::accumulate(spectrum.values.begin(), spectrum.values.end(), 0.0);
  const double share = total > 0 ? std::max(0.0, spectrum.values[rank]) / total : 0;
  Axis axis{kMixedAxis,
            fmt::format("PC {} ({:.1f}% of the variance)", rank + 1, 100 * share),
            {vector, vector + data.d()}};
  // An eigenvector's sign is arbitrary: let the column that weighs most point the usual way.
  const auto [least, most] = std::minmax_element(axis.weights.begin(), axis.weights.end());
  if (-*least > *most) {
    for (double& weight : axis.weights) weight = -weight;
  }
  axis.step = data.unit();
  axis.origin = -axis.step * std::inner_product(mean.begin(), mean.end(), axis.weights.begin(), 0.0);
  const std::vector<double> sample = sorted_sample(data, axis.weights);
  const double unseen = sample.size() < data.n() ? 0.08 * (sample.back() - sample.front()) : 0;
  frame(axis, sample, sample.front() - unseen, sample.back() + unseen);
  return axis;
}

}  // namespace

Plane column_plane(const Dataset& data, size_t x, size_t y) {
  if (data.d() == 1)
    return {column_axis(data, 0), Axis{kStripAxis, "points spread at random", {0.0}, 0, 1, -1.5, 3}};
  return {column_axis(data, x), column_axis(data, y)};
}

Plane principal_plane(const Dataset& data, const std::vector<double>& mean, MatrixView covariance) {
  const Spectrum spectrum = spectrum_of(covariance, data.d());
  return {principal_axis(data, mean, spectrum, 0), principal_axis(data, mean, spectrum, 1)};
}

bool shows_same_region(const Plane& a, const Plane& b) {
  const auto near = [](double x, double y, double size) { return std::abs(x - y) <= 1e-9 * std::abs(size); };
  const auto same_range = [&](const Axis& p, const Axis& q) {
    const double span = p.step * (p.high - p.low);
    return p.title == q.title && near(p.value_at(p.low), q.value_at(q.low), span) &&
           near(p.value_at(p.high), q.value_at(q.high), span);
  };
  return same_range(a.x, b.x) && same_range(a.y, b.y) &&
         (a.y.column == kStripAxis || near(a.x.step * b.y.step, b.x.step * a.y.step, a.x.step * b.y.step));
}

}  // namespace kstep
