// What the CPU's and CUDA's rasterizers share: the choice of which passes a request needs.
#include "engine/raster/counting_rasterizer.h"

#include <numeric>

namespace kstep {

PicturePtr CountingRasterizer::rasterize(const RasterRequest& request) {
  // In two dimensions a position decides its cluster, so a hidden cluster covers no other, and it is enough
  // that the shaders discard its marks. In a projection its points must be left out of the count.
  const bool filters = !tiled_ && !request.classes && request.now.hides_any();
  CountKey key{request.viewport, request.classes, filters ? request.now : ClusterColours()};
  if (key != counted_) recount(std::move(key));

  const PackedShadeParams now(request.classes ? ClusterColours() : request.now, request.shading, data_);
  const PackedShadeParams before(request.classes ? ClusterColours() : request.before, {}, data_);
  return std::make_shared<Picture>(
      Picture{.request = request,
              .counts = point_counts_,
              .data = point_counts_.as_sprites() ? mark_sprites(now, before) : mark_bins(now, before),
              .on_device = on_device_});
}

void CountingRasterizer::recount(CountKey key) {
  const PackedShadeParams hidden_filter(key.hidden_filter, {}, data_);
  counted_ = {};  // if a pass throws, the counts belong to no request
  const Histogram histogram = count(key.viewport, key.classes, hidden_filter);
  const uint64_t occupied = std::accumulate(histogram.bins.begin(), histogram.bins.end(), uint64_t{0});
  point_counts_ = {histogram.points};
  for (uint64_t below = histogram.bins[1]; below * 1000 < occupied * 995;) {
    below += histogram.bins[++point_counts_.dense_level];
  }
  if (point_counts_.as_sprites())
    collect_sprites(static_cast<uint32_t>(point_counts_.visible), hidden_filter);
  counted_ = std::move(key);
}

std::optional<uint32_t> CountingRasterizer::pick(const Viewport& window, const ClusterColours& colours) {
  const uint64_t key = lowest_pick_key(
      window, colours.hides_any() ? PackedShadeParams(colours, {}, data_) : PackedShadeParams());
  return key == kNoKey ? std::nullopt : std::optional(point_of_key(key));
}

}  // namespace kstep
