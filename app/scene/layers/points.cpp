// The layers of points: those that are fitted, those that are left out, and the selected ones of each.
#include <cmath>

#include "app/scene/image_plot.h"
#include "app/scene/layers/layers.h"
#include "engine/algorithms/algorithm.h"

namespace kstep {
namespace {

// How far the colours move towards that of the canvas.
constexpr float kUnselectedDimming = 0.6F;
constexpr float kLeftOutDimming = 0.5F;
constexpr float kUnselectedLeftOutDimming = 0.72F;

// The more points are in view, the smaller each is. The radius is in the design's pixels.
float radius_for(const LayerContext& context, uint64_t visible) {
  const Rect& plot = context.camera().plot_px;
  const double height = context.scene.plane->y.column == kStripAxis ? rug_height_px(plot) : plot.height();
  const double area = plot.width() * height / (context.scene.scale * context.scene.scale);
  const double spacing = std::sqrt(area / static_cast<double>(std::max<uint64_t>(1, visible)));
  return static_cast<float>(std::clamp(0.6 * std::sqrt(spacing), 1.0, 5.0));
}

PointLook look_of(const RenderedStep& rendered) {
  if (rendered.colouring == Colouring::column && rendered.view && rendered.view->column_colours)
    return rendered.view->column_colours->is_ramp() ? PointLook::code_ramp : PointLook::classes;
  if (is_from_table(rendered.colouring)) return PointLook::classes;
  if (rendered.colouring == Colouring::blend) return PointLook::blend;
  if (is_ramp(rendered.colouring)) return PointLook::shade_ramp;
  return rendered.colouring == Colouring::changed ? PointLook::changed : PointLook::clusters;
}

}  // namespace

void add_points(const LayerContext& context, float fade) {
  const RenderedStep& rendered = context.rendered;
  const Camera& camera = context.camera();
  Scene& scene = context.scene;
  const Viewport& viewport = rendered.picture->request.viewport;
  if (viewport.plane != scene.plane) return;

  const float radius = radius_for(context, rendered.picture->counts.visible +
                                               (rendered.left_out ? rendered.left_out->counts.visible : 0));
  const PointLayer plain{
      .origin_px = camera.px_from_plane({viewport.origin[0], viewport.origin[1]}),
      .px_per_bin = {camera.px_per_unit.x / viewport.bins_per_unit[0],
                     camera.px_per_unit.y / viewport.bins_per_unit[1]},
      .radius_px = radius * scene.scale,
      .opacity = std::min(0.92F, 0.55F + 0.12F * radius),
      .current = viewport == with_whole_levels(viewport_for(camera, scene.plane), rendered.dataset->data)};
  const bool shows_moves = rendered.colouring == Colouring::cluster &&
                           algorithm_of(context.step.stage).assigns_to_nearest() &&
                           context.step.phase != Phase::update;
  PointLayer coloured = plain;
  coloured.fade = rendered.shows_differences ? 1 : fade;
  coloured.ring_changed = rendered.shows_differences || shows_moves;
  coloured.look = look_of(rendered);
  coloured.dims_unchanged = rendered.shows_differences && context.step.labelling;
  coloured.shapes = context.view.shows(Layer::shapes) && coloured.look != PointLook::code_ramp;

  const auto dimmed = [](PointLayer layer, const PicturePtr& picture, float dimming) {
    layer.picture = picture;
    layer.dimming = dimming;
    layer.ring_changed = layer.ring_changed && dimming == 0;
    return layer;
  };
  // A few selected points among very many are drawn larger, so that they can be found.
  const auto selected = [&](PointLayer layer, const PicturePtr& picture) {
    layer.picture = picture;
    if (picture)
      layer.radius_px =
          std::max(radius, std::min(4.0F, radius_for(context, 4 * picture->counts.visible))) * scene.scale;
    layer.opacity = std::max(layer.opacity, 0.85F);
    return layer;
  };
  const bool has_selection = rendered.selected != nullptr;
  scene.left_out_points =
      dimmed(plain, rendered.left_out, has_selection ? kUnselectedLeftOutDimming : kLeftOutDimming);
  scene.points = dimmed(coloured, rendered.picture, has_selection ? kUnselectedDimming : 0);
  scene.selected_left_out_points = selected(plain, rendered.selected_left_out);
  scene.selected_points = selected(coloured, rendered.selected);
}

}  // namespace kstep
