// The figure of a single fitted column, in pixels. Its parts share the x axis, and are, from the top:
//
//   responsibilities   a curve for each cluster, from 0 to 1; only where a mixture is fitted
//   legend
//   density            the histogram, each weighted component, and their sum
//   rug                the points and the centroids, which are the scene's usual layers
#pragma once

#include "app/scene/scene.h"

namespace kstep {

struct ColumnFigure {
  static constexpr float kClusterBarOpacity = 0.62F;
  static constexpr float kPlainBarOpacity = 0.45F;

  // A bar of the histogram or, where a border between clusters divides one, a part of it.
  struct Bar {
    Rect rect;
    std::optional<Colour> colour;  // of its cluster, under k-means
  };

  struct Curve {
    std::vector<Vec2> points;  // from left to right
    Colour colour;
  };

  // A part of the plot with a vertical axis of its own.
  struct Band {
    Rect area;
    double zero_px = 0;
    double px_per_unit = 1;
    std::string title;
    std::vector<Tick> ticks;
    std::vector<Curve> curves;  // of the clusters that are not hidden

    double px_of(double value) const { return zero_px - value * px_per_unit; }
  };

  std::optional<Band> responsibilities;
  Rect legend;
  Band density;  // per unit of the x axis as it is labelled
  std::vector<Bar> bars;
  std::optional<Curve> sum;
};

}  // namespace kstep
