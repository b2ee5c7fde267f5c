// The layers that show which point belongs to which cluster: the points, spokes and Voronoi cells.
#include <cmath>

#include "app/scene/cells.h"
#include "app/scene/layers/layers.h"
#include "engine/algorithms/algorithm.h"

namespace kstep {

void add_points(const LayerContext& context, float fade) {
  const RenderedStep& rendered = context.rendered;
  const Camera& camera = context.camera();
  const Viewport& viewport = rendered.picture->request.viewport;
  if (viewport.plane != context.scene.plane) return;

  // The more points are in view, the smaller and paler each is.
  const float scale = context.scene.scale;
  const double area = camera.plot_px.width() * camera.plot_px.height() / (scale * scale);
  const double spacing =
      std::sqrt(area / static_cast<double>(std::max<uint64_t>(1, rendered.picture->counts.visible)));
  const auto radius = static_cast<float>(std::clamp(0.6 * std::sqrt(spacing), 1.0, 5.0));
  const bool shows_moves = rendered.colouring == Colouring::cluster &&
                           algorithm_of(context.step.stage).assigns_to_nearest() &&
                           context.step.phase != Phase::update;
  context.scene.points = {.picture = rendered.picture,
                          .origin_px = camera.px_from_plane({viewport.origin[0], viewport.origin[1]}),
                          .px_per_bin = {camera.px_per_unit.x / viewport.bins_per_unit[0],
                                         camera.px_per_unit.y / viewport.bins_per_unit[1]},
                          .radius_px = radius * scale,
                          .opacity = std::min(0.92F, 0.55F + 0.12F * radius),
                          .fade = rendered.shows_differences ? 1 : fade,
                          .ring_changed = rendered.shows_differences || shows_moves,
                          .colouring = rendered.colouring,
                          .dims_unchanged = rendered.shows_differences && context.step.labelling,
                          .shapes = context.view.shows(Layer::shapes),
                          .current = viewport == viewport_for(camera, context.scene.plane)};
}

void add_spokes(const LayerContext& context) {
  constexpr uint64_t kMostOperations = 20000000;  // the points are labelled afresh for every frame
  const Dataset& data = context.rendered.dataset->data;
  const Model& model = context.to;
  if (data.n() * model.k() * model.d * (model.is_mixture() ? model.d : 1) > kMostOperations) return;
  const PackedModel labelling(*context.step.labelling, data);
  for (uint32_t point = 0; point < data.n(); ++point) {
    const size_t c = best_cluster(data.float_point(point).data(), 1, labelling.view()).cluster;
    if (context.is_hidden(c)) continue;
    context.stroke(context.scene.grid,
                   context.camera().px_from_plane(place_of_point(*context.scene.plane, data, point)),
                   context.centroid_px(c), 1, context.colour_of(c).faded(0.3F));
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
      // The filling is a fan of triangles from the first corner.
      if (!is_filled || i == 0 || i + 1 == cell.size()) continue;
      for (const Vec2 p : {cell[0], a, b})
        context.scene.fills.push_back({{to_float(p.x), to_float(p.y)}, context.colour_of(c).faded(0.06F)});
    }
  }
}

}  // namespace kstep
