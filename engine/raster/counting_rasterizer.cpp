// What the CPU's and CUDA's rasterizers share: the choice of which passes a request needs.
#include "engine/raster/counting_rasterizer.h"

#include <numeric>

namespace kstep {

PicturePtr CountingRasterizer::rasterize(const RasterRequest& request) {
  // Where a position decides its cluster, a hidden cluster covers no other, and it is enough that the shaders
  // discard its marks. Elsewhere its points must be left out of the count.
  const bool by_position = tiled_ && request.viewport.plane->is_fitted() && !request.classes;
  const bool hides = !by_position && request.now.hides_any();
  CountKey key{request.viewport, by_position, hides ? request.now : ClusterColours(), request.only_rows};
  if (key != counted_) recount(std::move(key));

  const PackedShadeParams now(request.classes ? ClusterColours() : request.now, request.shading, data_);
  const PackedShadeParams before(request.classes ? ClusterColours() : request.before,
                                 request.shading.shade == Shade::blend ? request.shading : Shading(), data_);
  return std::make_shared<Picture>(Picture{.request = request,
                                           .counts = point_counts_,
                                           .data = point_counts_.as_sprites()
                                                       ? mark_sprites(now, before, request.classes)
                                                       : mark_bins(now, before, request.classes),
                                           .on_device = on_device_});
}

CountingRasterizer::Filter CountingRasterizer::filter_for(const ClusterColours& colours) const {
  return {colours.hides_any() ? PackedShadeParams(colours, {}, data_) : PackedShadeParams()};
}

void CountingRasterizer::recount(CountKey key) {
  Filter filter = filter_for(key.hiding);
  if (key.only_rows) {
    if (converted_.first != *key.only_rows)
      converted_ = {*key.only_rows, without_gaps(*key.only_rows, data_.skipped_rows())};
    filter.only_points = converted_.second;
  }
  counted_ = {};  // if a pass throws, the counts belong to no request
  const Histogram histogram = count(key.viewport, key.by_position, filter);
  const uint64_t occupied = std::accumulate(histogram.bins.begin(), histogram.bins.end(), uint64_t{0});
  point_counts_ = {histogram.points};
  for (uint64_t below = histogram.bins[1]; below * 1000 < occupied * 995;) {
    below += histogram.bins[++point_counts_.dense_level];
  }
  if (point_counts_.as_sprites()) collect_sprites(static_cast<uint32_t>(point_counts_.visible), filter);
  counted_ = std::move(key);
}

std::optional<uint32_t> CountingRasterizer::pick(const Viewport& window, const ClusterColours& colours) {
  const uint64_t key = lowest_pick_key(window, filter_for(colours));
  return key == kNoKey ? std::nullopt : std::optional(point_of_key(key));
}

RowSet CountingRasterizer::rows_within(const Outline& outline, const ClusterColours& colours) {
  return with_gaps(RowSet(points_within(outline, filter_for(colours))), data_.skipped_rows());
}

}  // namespace kstep
