// Turns the points in a viewport into a picture: sprites when they are few, bins when they are many.
#include "engine/raster/point_rasterizer.h"

#include <numeric>

namespace kstep {

std::vector<float> Viewport::weights() const {
  std::vector<float> both(plane->x.weights.begin(), plane->x.weights.end());
  both.insert(both.end(), plane->y.weights.begin(), plane->y.weights.end());
  return both;
}

BinTransform Viewport::lens(const float* weights_copy) const {
  return {{plane->x.column, plane->y.column},
          weights_copy,
          static_cast<uint32_t>(plane->x.weights.size()),
          {origin[0], origin[1]},
          {bins_per_unit[0], bins_per_unit[1]},
          width,
          height};
}

ClusterColours ClusterColours::of(ModelPtr model) {
  std::vector<uint16_t> codes(model ? model->k() : 0);
  for (size_t c = 0; c < codes.size(); ++c) codes[c] = static_cast<uint16_t>(model->id(c) + 1);
  return {std::move(model), std::move(codes)};
}

std::optional<uint32_t> CountingRasterizer::pick(const Viewport& window, const ClusterColours& colours) {
  const uint64_t rank =
      best_pick(window, colours.hides_any() ? PackedShadeParams(colours, {}, data_) : PackedShadeParams());
  return rank == ~uint64_t{0} ? std::nullopt : std::optional(static_cast<uint32_t>(rank));
}

PicturePtr CountingRasterizer::rasterize(const RasterRequest& request) {
  // Where position decides the cluster, a hidden one covers no other, and its marks alone can hide it.
  const ClusterColours sieving =
      !tiled_ && !request.classes && request.now.hides_any() ? request.now : ClusterColours();
  if (request.viewport != counted_ || request.classes != counted_classes_ || sieving != counted_sieve_) {
    const PackedShadeParams hidden_filter(sieving, {}, data_);
    counted_ = {};
    const Histogram histogram = count(request.viewport, request.classes, hidden_filter);
    const uint64_t occupied = std::accumulate(histogram.bins.begin(), histogram.bins.end(), uint64_t{0});
    point_counts_ = {histogram.points};
    for (uint64_t below = histogram.bins[1]; below * 1000 < occupied * 995;) {
      below += histogram.bins[++point_counts_.dense_level];
    }
    if (point_counts_.as_sprites())
      collect_sprites(static_cast<uint32_t>(point_counts_.visible), hidden_filter);
    counted_ = request.viewport;
    counted_classes_ = request.classes;
    counted_sieve_ = sieving;
  }
  const PackedShadeParams now(request.classes ? ClusterColours() : request.now, request.shading, data_);
  const PackedShadeParams before(request.classes ? ClusterColours() : request.before, {}, data_);
  auto data = point_counts_.as_sprites() ? mark_sprites(now, before) : mark_bins(now, before);
  return std::make_shared<Picture>(Picture{request, point_counts_, std::move(data), on_device_});
}

}  // namespace kstep
