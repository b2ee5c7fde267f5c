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

Inking Inking::of(ModelPtr model) {
  std::vector<uint16_t> inks(model ? model->k() : 0);
  for (size_t c = 0; c < inks.size(); ++c) inks[c] = static_cast<uint16_t>(model->id(c) + 1);
  return {std::move(model), std::move(inks)};
}

std::optional<uint32_t> CountingPainter::pick(const Viewport& window, const Inking& inking) {
  const uint64_t rank = best_pick(window, inking.hides_any() ? PackedDye(inking, {}, data_) : PackedDye());
  return rank == ~uint64_t{0} ? std::nullopt : std::optional(static_cast<uint32_t>(rank));
}

PicturePtr CountingPainter::paint(const PaintRequest& request) {
  // Where position decides the cluster, a hidden one covers no other, and its marks alone can hide it.
  const Inking sieving = !tiled_ && !request.classes && request.now.hides_any() ? request.now : Inking();
  if (request.viewport != counted_ || request.classes != counted_classes_ || sieving != counted_sieve_) {
    const PackedDye sieve(sieving, {}, data_);
    counted_ = {};
    const Histogram histogram = count(request.viewport, request.classes, sieve);
    const uint64_t occupied = std::accumulate(histogram.bins.begin(), histogram.bins.end(), uint64_t{0});
    census_ = {histogram.points};
    for (uint64_t below = histogram.bins[1]; below * 1000 < occupied * 995;) {
      below += histogram.bins[++census_.dense_level];
    }
    if (census_.as_sprites()) collect_sprites(static_cast<uint32_t>(census_.visible), sieve);
    counted_ = request.viewport;
    counted_classes_ = request.classes;
    counted_sieve_ = sieving;
  }
  const PackedDye now(request.classes ? Inking() : request.now, request.shading, data_);
  const PackedDye before(request.classes ? Inking() : request.before, {}, data_);
  auto data = census_.as_sprites() ? mark_sprites(now, before) : mark_bins(now, before);
  return std::make_shared<Picture>(Picture{request, census_, std::move(data), on_device_});
}

}  // namespace kstep
