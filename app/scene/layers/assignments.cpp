// The layers that show which point belongs to which cluster: spokes and Voronoi cells.
#include <cmath>

#include "app/scene/cells.h"
#include "app/scene/layers/layers.h"

namespace kstep {

void add_spokes(const LayerContext& context) {
  constexpr uint64_t kMostOperations = 20000000;  // the points are labelled afresh for every frame
  const Dataset& data = context.rendered.dataset->data;
  const Model& model = context.to;
  if (data.n() * model.k() * model.d * (model.is_mixture() ? model.d : 1) > kMostOperations) return;
  const PackedModel labelling(*context.step.labelling, data);
  for (uint32_t point = 0; point < data.n(); ++point) {
    const size_t c = best_cluster(data.float_point(point).data(), 1, labelling.view()).cluster;
    const Vec2 place = place_of_point(*context.scene.plane, data, point);
    if (context.is_hidden(c) || std::isnan(place.x + place.y)) continue;
    context.stroke(context.scene.grid, context.camera().px_from_plane(place), context.centroid_px(c), 1,
                   context.colour_of(c).faded(0.3F));
  }
}

void add_voronoi_cells(const LayerContext& context) {
  const Camera& camera = context.camera();
  std::vector<Vec2> sites;
  sites.reserve(context.to.k());
  for (size_t c = 0; c < context.to.k(); ++c) sites.push_back(context.centroid_in_plane(c));
  const Rect rect = camera.plot_px.grown(4);
  Polygon bounds{
      {rect.left, rect.top}, {rect.right, rect.top}, {rect.right, rect.bottom}, {rect.left, rect.bottom}};
  for (Vec2& corner : bounds) corner = camera.plane_from_px(corner);
  const Colour border = context.theme().canvas.towards(context.theme().secondary_text, 0.55F);
  for (size_t c = 0; c < sites.size(); ++c) {
    Polygon cell = voronoi_cell(bounds, sites, c);
    for (Vec2& corner : cell) corner = camera.px_from_plane(corner);
    const bool is_filled = context.rendered.colouring == Colouring::cluster && !context.is_hidden(c);
    for (size_t i = 0; i < cell.size(); ++i) {
      const Vec2 a = cell[i];
      const Vec2 b = cell[(i + 1) % cell.size()];
      // Neighbours run along their border in opposite directions, so just one of them draws it.
      if ((b - a).dot({1, 0.618}) > 0) context.stroke(context.scene.borders, a, b, 1.1F, border);
    }
    if (is_filled) add_fill(context.scene, cell, context.colour_of(c).faded(0.06F));
  }
}

}  // namespace kstep
