// The plane that a dataset is seen in: two columns of its table, or two weighted sums of its own columns.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/base/random.h"
#include "engine/data/planes/components.h"
#include "engine/data/planes/unfitted_column.h"

namespace kstep {

// What the user chose for an axis. Unlike an Axis, it keeps its meaning when other rows or columns are
// fitted.
struct AxisChoice {
  enum class Kind { column, principal, separating, strip };

  Kind kind = Kind::column;
  size_t index = 0;  // a column's position in the table, or a direction's rank from 0

  bool operator==(const AxisChoice&) const = default;
};

// What an axis shows, where it is not the number of a fitted column.
constexpr int kMixedAxis = -1;     // a weighted sum of columns
constexpr int kStripAxis = -2;     // nothing: one-dimensional points are spread over [-1, 1] to be seen
constexpr int kUnfittedAxis = -3;  // a column that is not fitted

KSTEP_HD float strip_coordinate(uint32_t point) {
  return static_cast<float>(2 * Random(0).uniform(point) - 1);
}

using PlanePoint = std::array<double, 2>;  // in the plane's coordinates

struct Axis {
  int column = 0;
  std::string title;
  std::vector<double> weights;  // coordinate = weights · stored point; all zero for an unfitted column
  double origin = 0;            // a value is origin + step * coordinate
  double step = 1;
  double low = -1;  // the coordinates that a fitted view covers
  double high = 1;
  AxisChoice choice;
  TransformKind transform = TransformKind::none;  // values are in its units, and ticks in those of the cells
  std::shared_ptr<const UnfittedColumn> unfitted;

  bool has_levels() const { return unfitted && !unfitted->levels().empty(); }
  double middle() const { return (low + high) / 2; }
  double value_at(double coordinate) const { return origin + step * coordinate; }
  double coordinate_of(double value) const { return (value - origin) / step; }
};

struct Plane {
  Axis x;
  Axis y;

  // Whether a model has a place in the plane. If not, only rows have.
  bool is_fitted() const { return !x.unfitted && !y.unfitted; }
  // Whether distances in the plane are those of the fit, so that Voronoi cells drawn in it are true.
  bool keeps_distances() const { return is_fitted() && x.weights.size() <= 2; }
  // Whether a length along one axis can be compared with a length along the other.
  bool has_one_unit() const {
    return is_fitted() || (x.unfitted && y.unfitted && !x.has_levels() && !y.has_levels());
  }
  // The coordinates of the points along each axis that is not fitted, and null for the others.
  std::array<PointValues, 2> unfitted_coordinates(const Dataset& data) const {
    return {x.unfitted ? x.unfitted->coordinates(data) : nullptr,
            y.unfitted ? y.unfitted->coordinates(data) : nullptr};
  }
  // From the units of the ticks into the plane's coordinates.
  std::array<double, 2> coordinates_of(const std::array<double, 2>& values) const {
    return {x.coordinate_of(values[0]), y.coordinate_of(values[1])};
  }
};

// Whether two planes show the same region of the same columns, in the same proportions.
bool shows_same_region(const Plane& a, const Plane& b);

// Where a point is drawn. A coordinate is NaN if the row misses an unfitted column.
PlanePoint place_of(const Plane& plane, const Dataset& data, uint32_t point);

// Of two fitted columns, by their numbers in the dataset. One column is shown as a strip, whatever `y` is.
Plane column_plane(const Dataset& data, size_t x, size_t y);

// Any column of the table, by its position there. It takes a pass over the rows if the column is not fitted.
Axis table_column_axis(const Dataset& data, size_t column);
Axis principal_axis(const Dataset& data, const PrincipalComponents& components, size_t rank);
Axis separating_axis(const Dataset& data, Weights direction, size_t rank);

}  // namespace kstep
