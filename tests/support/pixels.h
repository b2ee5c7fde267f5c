// Comparing colours and images, and finding a place of the data among the pixels.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "app/render/image.h"

namespace kstep::test {

// The largest difference in any channel.
inline int distance(Colour a, Colour b) {
  return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b)});
}

inline int largest_difference(const Image& a, const Image& b) {
  if (a.width != b.width || a.height != b.height) return 255;
  int largest = 0;
  for (size_t i = 0; i < a.pixels.size(); ++i) {
    if (a.pixels[i] != b.pixels[i]) largest = std::max(largest, distance(a.pixels[i], b.pixels[i]));
  }
  return largest;
}

// x and y are in the file's units.
inline Vec2 px_of(const Camera& camera, const Plane& plane, double x, double y) {
  return camera.px_from_plane({(x - plane.x.origin) / plane.x.step, (y - plane.y.origin) / plane.y.step});
}

}  // namespace kstep::test
