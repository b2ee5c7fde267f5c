// The parts of a request for a picture.
#include "engine/raster/point_rasterizer.h"

#include <cmath>

namespace kstep {

std::vector<float> Viewport::weights() const {
  std::vector<float> both(plane->x.weights.begin(), plane->x.weights.end());
  both.insert(both.end(), plane->y.weights.begin(), plane->y.weights.end());
  return both;
}

BinTransform Viewport::bin_transform(const float* weights_copy,
                                     std::array<const float*, 2> unfitted_copies) const {
  return {.columns = {plane->x.column, plane->y.column},
          .weights = weights_copy,
          .unfitted = {unfitted_copies[0], unfitted_copies[1]},
          .d = static_cast<uint32_t>(plane->x.weights.size()),
          .origin = {origin[0], origin[1]},
          .bins_per_unit = {bins_per_unit[0], bins_per_unit[1]},
          .width = width,
          .height = height};
}

Outline::Outline(std::shared_ptr<const Plane> plane, const std::vector<PlanePoint>& corners) {
  constexpr uint32_t kBands = 256;
  window = {.plane = std::move(plane), .width = kBands, .height = kBands};
  const auto bounded = [](double coordinate) {
    return std::clamp(coordinate, -4 * kMaxStored, 4 * kMaxStored);
  };
  for (size_t i = 0; i < 2; ++i) {
    const auto [least, most] =
        std::ranges::minmax(corners, {}, [i](const PlanePoint& corner) { return corner[i]; });
    const double low = bounded(least[i]);
    const double high = bounded(most[i]);
    const double margin = 1e-6 * (std::abs(low) + std::abs(high)) + 1e-30;  // more than float32 rounds by
    window.origin[i] = static_cast<float>(low - margin);
    window.bins_per_unit[i] = static_cast<float>(kBands / (high - low + 2 * margin));
  }
  // The corners are rounded as the points are, so that a point on an upright or level edge stays on it.
  const BinTransform transform = window.bin_transform(nullptr, {});
  const auto in_bins = [&](const PlanePoint& corner) {
    return GridPoint{transform.to_bins(0, static_cast<float>(bounded(corner[0]))),
                     transform.to_bins(1, static_cast<float>(bounded(corner[1])))};
  };
  for (uint32_t band = 0; band < kBands; ++band) {
    band_starts.push_back(static_cast<uint32_t>(edges.size()));
    for (size_t i = 0; i < corners.size(); ++i) {
      const OutlineEdge edge{in_bins(corners[i]), in_bins(corners[(i + 1) % corners.size()])};
      const auto [bottom, top] = std::minmax(edge.from.y, edge.to.y);
      if (bottom < static_cast<float>(band + 1) && top >= static_cast<float>(band)) edges.push_back(edge);
    }
  }
  band_starts.push_back(static_cast<uint32_t>(edges.size()));
}

ClusterColours ClusterColours::of(ModelPtr model) {
  std::vector<uint16_t> codes(model ? model->k() : 0);
  for (size_t c = 0; c < codes.size(); ++c) codes[c] = static_cast<uint16_t>(model->id(c) + 1);
  return {std::move(model), std::move(codes)};
}

}  // namespace kstep
