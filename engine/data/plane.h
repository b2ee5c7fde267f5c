// The plane that a dataset is seen in: two of its columns, or its first two principal components.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/data/dataset.h"
#include "engine/data/linalg.h"

namespace kstep {

// What an axis shows, where it is not the number of a column.
constexpr int kMixedAxis = -1;  // a weighted sum of columns
constexpr int kStripAxis = -2;  // nothing: one-dimensional points are spread over [-1, 1] to be seen

struct Axis {
  int column = 0;
  std::string title;
  std::vector<double> weights;  // coordinate = weights · stored point
  double origin = 0;            // a tick reads origin + step * coordinate
  double step = 1;
  double low = -1;  // the coordinates that a fitted view covers
  double high = 1;

  double middle() const { return (low + high) / 2; }
  double value_at(double coordinate) const { return origin + step * coordinate; }
  double coordinate_of(double value) const { return (value - origin) / step; }
};

struct Plane {
  Axis x;
  Axis y;

  // Whether distances in the plane are those of the fit, so that Voronoi cells drawn in it are true.
  bool keeps_distances() const { return x.weights.size() <= 2; }
  // From the units of the ticks into the plane's coordinates.
  std::array<double, 2> coordinates_of(const std::array<double, 2>& values) const {
    return {x.coordinate_of(values[0]), y.coordinate_of(values[1])};
  }
};

// Whether two planes show the same region of the same columns, in the same proportions.
bool shows_same_region(const Plane& a, const Plane& b);

// A dataset of one column is shown as a strip, whatever `y` is.
Plane column_plane(const Dataset& data, size_t x, size_t y);

// `mean` and `covariance` are those of all the points, in stored units.
Plane principal_plane(const Dataset& data, const std::vector<double>& mean, MatrixView covariance);

}  // namespace kstep
