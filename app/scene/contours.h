// The lines along which a mixture in the plane has equal density.
#pragma once

#include <array>
#include <vector>

#include "app/scene/camera.h"

namespace kstep {

// The fractions of the mixture's mass that the contours enclose, from the innermost out.
constexpr std::array<double, 5> kContourMasses = {0.25, 0.5, 0.75, 0.9, 0.99};

// A weighted Gaussian, in pixels.
struct PlaneGaussian {
  double weight;
  Vec2 centre;
  std::array<double, 3> covariance;  // xx, xy, yy
};

struct Segment {
  Vec2 a;
  Vec2 b;
  size_t level;  // in kContourMasses
};

// Traced on a grid of `cell_px`, or a coarser one where there are many Gaussians. The levels do not depend on
// `area`.
std::vector<Segment> density_contours(const std::vector<PlaneGaussian>& gaussians, const Rect& area,
                                      double cell_px);

}  // namespace kstep
