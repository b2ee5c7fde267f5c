// Turns the points in a viewport into a picture: sprites when they are few, bins when they are many.
#include "engine/paint/painter.h"

#include <numeric>

namespace kstep {

std::vector<float> Viewport::weights() const {
  std::vector<float> both(plane->x.weights.begin(), plane->x.weights.end());
  both.insert(both.end(), plane->y.weights.begin(), plane->y.weights.end());
  return both;
}

Lens Viewport::lens(const float* weights_copy) const {
  return {{plane->x.column, plane->y.column},
          weights_copy,
          static_cast<uint32_t>(plane->x.weights.size()),
          {origin[0], origin[1]},
          {bins_per_unit[0], bins_per_unit[1]},
          width,
          height};
}

PicturePtr Painter::paint(const PaintRequest& request) {
  if (request.viewport != counted_ || request.classes != counted_classes_) {
    counted_ = {};
    const Histogram histogram = count(request.viewport, request.classes);
    const uint64_t occupied = std::accumulate(histogram.bins.begin(), histogram.bins.end(), uint64_t{0});
    census_ = {histogram.points};
    for (uint64_t below = histogram.bins[1]; below * 1000 < occupied * 995;) {
      below += histogram.bins[++census_.dense_level];
    }
    if (census_.as_sprites()) collect_sprites(static_cast<uint32_t>(census_.visible));
    counted_ = request.viewport;
    counted_classes_ = request.classes;
  }
  const auto pack = [&](const ModelPtr& model) {
    return model && !request.classes ? PackedModel(*model, data_) : PackedModel();
  };
  const PackedModel now = pack(request.now);
  const PackedModel before = pack(request.before);
  auto data = census_.as_sprites() ? mark_sprites(now, before) : mark_bins(now, before);
  return std::make_shared<Picture>(Picture{request, census_, std::move(data), on_device_});
}

}  // namespace kstep
