// Where a point lands in a viewport's grid of bins: one source for the CPU and CUDA.
#pragma once

#include "engine/backends/float32/formulas.h"
#include "engine/cluster/weighted_sampler.h"
#include "engine/data/planes/plane.h"
#include "engine/data/tiles.h"

namespace kstep {

// A position in units of bins, from the viewport's bottom left corner.
struct GridPoint {
  float x, y;
};

// A set of points as kernels read it, with a bit for each id. By default it holds every point.
struct PointMask {
  bool holds_all = true;
  const uint64_t* words = nullptr;
  size_t word_count = 0;

  KSTEP_HD bool holds(uint32_t id) const {
    return holds_all || (id / 64 < word_count && (words[id / 64] >> (id % 64) & 1) != 0);
  }
};

// A Viewport as kernels read it. Axis 0 is x and axis 1 is y.
struct BinTransform {
  static constexpr uint32_t kOutside = ~uint32_t{0};  // the bin of a point that is out of view

  int columns[2];            // what each axis shows, as in Axis::column
  const float* weights;      // 2 × d, for axes that are weighted sums of columns
  const float* unfitted[2];  // for an unfitted column, the coordinate of each point by its id
  uint32_t d;
  float origin[2];
  float bins_per_unit[2];
  uint32_t width, height;

  // Whether both axes are fitted columns, and so the boxes of tiles can be projected.
  KSTEP_HD bool shows_columns() const { return columns[0] >= 0 && columns[1] >= 0; }

  // A point's coordinate in the plane. The position may be one of a block's padding.
  KSTEP_HD float coordinate(int axis, const PointsView& points, uint64_t position) const {
    const float* point = points.point(position);
    if (columns[axis] >= 0) return point[columns[axis] * kBlockPoints];
    if (columns[axis] != kMixedAxis) {
      const uint32_t id = points.id(position < points.n ? position : points.n - 1);
      return columns[axis] == kStripAxis ? strip_coordinate(id) : unfitted[axis][id];
    }
    float sum = 0;
    for (uint32_t j = 0; j < d; ++j) sum = fmaf(weights[axis * d + j], point[j * kBlockPoints], sum);
    return sum;
  }

  KSTEP_HD float to_bins(int axis, float coordinate) const {
    return (coordinate - origin[axis]) * bins_per_unit[axis];
  }

  KSTEP_HD GridPoint project(const PointsView& points, uint64_t position) const {
    return {to_bins(0, coordinate(0, points, position)), to_bins(1, coordinate(1, points, position))};
  }

  // The index of the bin, or kOutside.
  KSTEP_HD uint32_t bin(GridPoint at) const {
    if (!(at.x >= 0 && at.x < static_cast<float>(width) && at.y >= 0 && at.y < static_cast<float>(height))) {
      return kOutside;
    }
    return static_cast<uint32_t>(at.y) * width + static_cast<uint32_t>(at.x);
  }

  // A key, as in weighted_sampler.h, that is lowest for the point nearest to the middle of the viewport.
  KSTEP_HD uint64_t pick_key(const PointsView& points, uint64_t position) const {
    const GridPoint at = project(points, position);
    const float middle[2] = {0.5F * static_cast<float>(width), 0.5F * static_cast<float>(height)};
    const uint32_t distance_bits = bits_of(squared_distance(at.x, at.y, middle));
    return make_key(distance_bits, points.id(position));
  }

  // The remaining functions are for two-dimensional data, whose axes are its two columns in either order.

  KSTEP_HD GridPoint project_corner(const float* corner) const {
    return {to_bins(0, corner[columns[0]]), to_bins(1, corner[columns[1]])};
  }

  // Whether the whole box is out of view.
  KSTEP_HD bool culls(const Box& box) const {
    const GridPoint low = project_corner(box.low);
    const GridPoint high = project_corner(box.high);
    return high.x < 0 || high.y < 0 || low.x >= static_cast<float>(width) ||
           low.y >= static_cast<float>(height);
  }

  // The one bin that holds the whole box, or kOutside if there is none.
  KSTEP_HD uint32_t bin_containing(const Box& box) const {
    const uint32_t first = bin(project_corner(box.low));
    return first == bin(project_corner(box.high)) ? first : kOutside;
  }

  // Writes the data coordinates of a bin's middle to point[0] and point[stride].
  KSTEP_HD void unproject_middle(uint32_t bin_index, float* point, size_t stride) const {
    const uint32_t row = bin_index / width;
    const float x = origin[0] + (static_cast<float>(bin_index % width) + 0.5F) / bins_per_unit[0];
    const float y = origin[1] + (static_cast<float>(row) + 0.5F) / bins_per_unit[1];
    point[0] = columns[0] == 0 ? x : y;
    point[stride] = columns[0] == 0 ? y : x;
  }
};

}  // namespace kstep
