// The parts of a request for a picture.
#include "engine/raster/point_rasterizer.h"

namespace kstep {

std::vector<float> Viewport::weights() const {
  std::vector<float> both(plane->x.weights.begin(), plane->x.weights.end());
  both.insert(both.end(), plane->y.weights.begin(), plane->y.weights.end());
  return both;
}

BinTransform Viewport::bin_transform(const float* weights_copy) const {
  return {.columns = {plane->x.column, plane->y.column},
          .weights = weights_copy,
          .d = static_cast<uint32_t>(plane->x.weights.size()),
          .origin = {origin[0], origin[1]},
          .bins_per_unit = {bins_per_unit[0], bins_per_unit[1]},
          .width = width,
          .height = height};
}

ClusterColours ClusterColours::of(ModelPtr model) {
  std::vector<uint16_t> codes(model ? model->k() : 0);
  for (size_t c = 0; c < codes.size(); ++c) codes[c] = static_cast<uint16_t>(model->id(c) + 1);
  return {std::move(model), std::move(codes)};
}

}  // namespace kstep
