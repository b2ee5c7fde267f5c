// The plane that a dataset is seen in.
#include "engine/data/planes/plane.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/data/linalg.h"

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
  if (feature.transform != TransformKind::none && !data.view().unit_rows) {
    axis.transform = feature.transform;
    axis.title = fmt::format("{} ({} scale)", feature.column_name,
                             kTransformNames[static_cast<size_t>(feature.transform)]);
  }
  axis.choice = {AxisChoice::Kind::column, data.columns()[column]};
  frame(axis, sorted_sample(data, axis.weights), feature.least, feature.most);
  return axis;
}

Axis unfitted_axis(const Dataset& data, size_t column) {
  const auto unfitted = std::make_shared<const UnfittedColumn>(data, column, true);
  Axis axis{.column = kUnfittedAxis,
            .title = data.table().columns[column].name,
            .weights = std::vector<double>(data.d()),
            .origin = unfitted->origin(),
            .step = unfitted->step(),
            .choice = {AxisChoice::Kind::column, column},
            .unfitted = unfitted};
  const PointValues coordinates = unfitted->coordinates(data);
  double least = INFINITY;
  double most = -least;
  for (const double coordinate : *coordinates) {  // a comparison with NaN is false, which passes it over
    least = coordinate < least ? coordinate : least;
    most = coordinate > most ? coordinate : most;
  }
  if (least > most) {
    throw InputError(
        fmt::format("no fitted row has a value in column {}. Choose another axis.", quote(axis.title)));
  }
  std::vector<double> sample{least, most};
  for (const uint32_t point : data.sample()) {
    if (!std::isnan((*coordinates)[point])) sample.push_back((*coordinates)[point]);
  }
  std::ranges::sort(sample);
  frame(axis, sample, least, most);
  return axis;
}

// Its ticks are in scaled units, and count from `mean`.
Axis mixed_axis(const Dataset& data, Weights direction, const std::vector<double>& mean) {
  Axis axis{.column = kMixedAxis, .weights = std::move(direction), .step = data.unit()};
  axis.origin = -axis.step * dot(mean, axis.weights);
  const std::vector<double> sample = sorted_sample(data, axis.weights);
  const double unseen = sample.size() < data.n() ? 0.08 * (sample.back() - sample.front()) : 0;
  frame(axis, sample, sample.front() - unseen, sample.back() + unseen);
  return axis;
}

}  // namespace

PlanePoint place_of(const Plane& plane, const Dataset& data, uint32_t point) {
  const std::vector<double> stored = data.stored_point(point);
  const auto along = [&](const Axis& axis) -> double {
    if (axis.unfitted) return axis.unfitted->coordinate_of_row(data.row_of(point));
    if (axis.column == kStripAxis) return strip_coordinate(point);
    return dot(stored, axis.weights);
  };
  return {along(plane.x), along(plane.y)};
}

Plane column_plane(const Dataset& data, size_t x, size_t y) {
  if (data.d() > 1) return {column_axis(data, x), column_axis(data, y)};
  return {column_axis(data, 0), Axis{.column = kStripAxis,
                                     .title = "points spread at random",
                                     .weights = {0.0},
                                     .low = -1.5,
                                     .high = 3,
                                     .choice = {AxisChoice::Kind::strip}}};
}

Axis table_column_axis(const Dataset& data, size_t column) {
  const auto fitted = static_cast<size_t>(std::ranges::find(data.columns(), column) - data.columns().begin());
  return fitted < data.d() ? column_axis(data, fitted) : unfitted_axis(data, column);
}

Axis principal_axis(const Dataset& data, const PrincipalComponents& components, size_t rank) {
  const double total = components.total_variance;
  const double share = total > 0 ? std::max(0.0, components.spectrum.values[rank]) / total : 0;
  Axis axis = mixed_axis(data, components.direction(rank), components.mean);
  axis.title = fmt::format("PC {} ({:.1f}% of the variance)", rank + 1, 100 * share);
  axis.choice = {AxisChoice::Kind::principal, rank};
  return axis;
}

Axis separating_axis(const Dataset& data, Weights direction, size_t rank) {
  std::vector<double> mean;
  for (const Feature& feature : data.features()) mean.push_back(feature.mean);
  Axis axis = mixed_axis(data, std::move(direction), mean);
  axis.title = fmt::format("Discriminant {}", rank + 1);
  axis.choice = {AxisChoice::Kind::separating, rank};
  return axis;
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
