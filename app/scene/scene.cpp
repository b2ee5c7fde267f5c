// Chooses the layers of a frame from the state and the time. Each is built in layers/.
#include "app/scene/scene.h"

#include <algorithm>
#include <cmath>

#include "app/scene/image_plot.h"
#include "app/scene/layers/layers.h"
#include "engine/algorithms/algorithm.h"

namespace kstep {
namespace {

constexpr size_t kMostCells = 1024;

void add_ticks_and_grid(Scene& scene) {
  const Camera& camera = scene.camera;
  const Plane& plane = scene.labelled;
  const Rect& plot = camera.plot_px;
  const Vec2 low = camera.plane_from_px({plot.left, plot.bottom});
  const Vec2 high = camera.plane_from_px({plot.right, plot.top});
  // Ticks that turn out to have long labels are chosen again, farther apart.
  double spacing_px = (camera.plot_px.width() < 260 * scene.scale ? 44 : 72) * scene.scale;
  for (const Tick& tick : ticks_for(plane.x, low.x, high.x, spacing_px / camera.px_per_unit.x))
    spacing_px = std::max(spacing_px, (20 + 7.0 * static_cast<double>(tick.label.size())) * scene.scale);
  scene.x_ticks = ticks_for(plane.x, low.x, high.x, spacing_px / camera.px_per_unit.x);
  scene.y_ticks = vertical_ticks(camera, plane, scene.scale);

  const Colour colour = scene.theme->text.faded(0.05F);
  for (const Tick& tick : scene.x_ticks) {
    const double x = std::floor(camera.px_from_plane({tick.coordinate, 0}).x) + 0.5;
    add_stroke(scene.grid, camera, {x, plot.top}, {x, plot.bottom}, 1, colour);
  }
  for (const Tick& tick : scene.y_ticks) {
    const double y = std::floor(camera.px_from_plane({0, tick.coordinate}).y) + 0.5;
    add_stroke(scene.grid, camera, {plot.left, y}, {plot.right, y}, 1, colour);
  }
}

// An axis that counts standard deviations from the mean, if it shows a fitted column that varies.
Axis standardised(Axis axis, const Dataset& data) {
  if (axis.column < 0 || axis.weights.size() != data.d()) return axis;
  const Feature& feature = data.features()[static_cast<size_t>(axis.column)];
  if (!can_be_standardised(feature)) return axis;
  axis.title = feature.name + " (standardised)";
  axis.step = 1 / std::sqrt(feature.variance);
  axis.origin = -feature.mean * axis.step;
  axis.transform = TransformKind::none;
  return axis;
}

// The models up to and including that of steps[position], oldest first. It takes only as many as a frame has
// time to draw, and none from before the kind of covariance last changed.
std::vector<const Model*> recent_models(std::span<const StepPtr> steps, size_t position) {
  const size_t most = std::clamp<size_t>(100000 / steps[position]->model->means.size(), 2, 400);
  std::vector<const Model*> models;
  for (size_t at = position + 1; at-- > 0 && models.size() < most;) {
    if (models.empty() || models.back() != steps[at]->model.get()) models.push_back(steps[at]->model.get());
    if (at > 0 && steps[at]->stage == steps[at - 1]->stage && steps[at]->starts_stage_after(*steps[at - 1]))
      break;
  }
  std::reverse(models.begin(), models.end());
  return models;
}

}  // namespace

std::vector<EllipseLevel> ellipse_levels_of(const View& view) {
  if (view.shows(Layer::one_sigma)) return {{1, 2.6F}};
  return {{kMostMassRadius, 1.3F}, {kHalfMassRadius, 2.4F}};
}

Plane labelled_plane(const Plane& plane, const View& view, const Dataset& data) {
  if (!view.shows(Layer::standard_units)) return plane;
  return {standardised(plane.x, data), standardised(plane.y, data)};
}

std::vector<Tick> vertical_ticks(const Camera& camera, const Plane& plane, float scale) {
  const float spacing_px = (camera.plot_px.height() < 200 * scale ? 26 : 56) * scale;
  return ticks_for(plane.y, camera.plane_from_px({0, camera.plot_px.bottom}).y,
                   camera.plane_from_px({0, camera.plot_px.top}).y, spacing_px / camera.px_per_unit.y);
}

Scene build_scene(const View& view, const std::shared_ptr<const Plane>& plane, const Camera& camera,
                  float scale, const RenderedStep& rendered, std::span<const StepPtr> steps,
                  const Animation& animation) {
  Scene scene{.theme = theme_for(view.theme, rendered),
              .camera = camera,
              .plane = plane,
              .scale = scale,
              .tween = animation.geometry(),
              .in_matrix = view.shows_matrix(),
              .labelled = rendered.dataset ? labelled_plane(*plane, view, rendered.dataset->data) : *plane,
              .ellipse_levels = ellipse_levels_of(view)};
  if (view.shows(Layer::labels)) add_ticks_and_grid(scene);
  if (!rendered.step || view.blank == Blank::all) return scene;

  const Step& step = *rendered.step;
  const Model& model = *step.model;
  const bool is_moving = animation.geometry() < 1;
  const LayerContext context{.scene = scene,
                             .view = view,
                             .rendered = rendered,
                             .step = step,
                             .from = is_moving ? *animation.origin() : model,
                             .to = model};
  add_points(context, animation.colours());
  if (!plane->is_fitted()) {
    // The model has no place in this plane, so there are only discs at the means of the clusters' rows.
    if (!scene.points.picture) return scene;
    if (view.shows(Layer::spokes) && step.labelling && rendered.dataset->data.n() <= kMostSpokes)
      add_spokes(context);
    add_centroids(context);
    return scene;
  }
  if (rendered.histogram && plane->y.column == kStripAxis) add_column_figure(context, animation.colours());
  if (view.shows(Layer::generator) && rendered.dataset->generator && model.d > 1)
    add_generating_model(context, *rendered.dataset->generator);
  if (view.blank == Blank::centres) return scene;

  if (view.shows(Layer::spokes) && step.labelling && rendered.dataset->data.n() <= kMostSpokes)
    add_spokes(context);
  add_centroids(context);
  if (rendered.expected && step.phase != Phase::edit) add_expected_model(context, *rendered.expected);
  if (view.shows(Layer::cells) && plane->keeps_distances() && algorithm_of(step.stage).assigns_to_nearest() &&
      step.labelling && model.k() <= kMostCells)
    add_voronoi_cells(context);
  if (view.shows(Layer::contours) && model.is_mixture() && model.d > 1 && model.k() <= kMostContouredClusters)
    add_density_contours(context);
  if (view.shows(Layer::trails) && !steps.empty()) {
    std::vector<const Model*> past = recent_models(steps, rendered.position);
    if (is_moving && !animation.backwards() && past.size() > 1) past.pop_back();  // it has yet to be reached
    add_trails(context, past);
  }
  return scene;
}

}  // namespace kstep
