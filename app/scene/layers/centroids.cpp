// The layers that show where the clusters are and have been: discs, ellipses, drag handles and trails.
#include <cmath>
#include <numbers>
#include <numeric>

#include "app/scene/layers/layers.h"

namespace kstep {
namespace {

constexpr size_t kMostBoldClusters = 32;  // more than this get smaller discs and thinner trails
constexpr float kLeastNumberedRadius = 7.5F;
constexpr float kLeastPaneForNumbers = 260;

// In the design's pixels. Discs give way where each cluster has little room, and grow again under a zoom.
float disc_radius(const Scene& scene, size_t k) {
  if (k > kMostNumberedClusters) return 3.5F;
  const Plane& plane = *scene.plane;
  const bool is_rug = plane.y.column == kStripAxis;
  // In a pane as small as a printed panel, a numbered disc would cover most of its cluster.
  const Rect& plot = scene.camera.plot_px;
  if (!is_rug && !scene.in_matrix &&
      std::max(plot.width(), plot.height()) < kLeastPaneForNumbers * scene.scale)
    return 4.5F;
  const Vec2 extent_px{
      (plane.x.high - plane.x.low) * scene.camera.px_per_unit.x,
      is_rug ? 100 * scene.scale : (plane.y.high - plane.y.low) * scene.camera.px_per_unit.y};
  const double room = extent_px.x * extent_px.y / (scene.scale * scene.scale) / static_cast<double>(k);
  const bool is_few =
      k <= 10 && !scene.in_matrix;  // they keep their numbers however far the view is zoomed out
  if (room < 1800 && !is_few) return 4;
  if (scene.in_matrix || (room < 3000 && !is_few)) return kLeastNumberedRadius;
  return k <= kMostBoldClusters ? 11.0F : 9.5F;
}

Glyph::Pose pose_of(const LayerContext& context, const Model& model, size_t c) {
  const Vec2 centre = context.scene.plane->is_fitted() ? context.mean_px(model, c) : context.centroid_px(c);
  Glyph::Pose pose{{to_float(centre.x), to_float(centre.y)}, {}};
  if (!model.is_mixture() || !context.scene.ellipses || context.is_hidden(c)) return pose;
  const auto [xx, xy, yy] = context.covariance_px(model, c);
  if (xx + yy > 1e12) return pose;  // too large for float32 to place, and all but certain to be out of view
  return {{pose.centre[0], pose.centre[1]},
          {static_cast<float>(xx), static_cast<float>(xy), static_cast<float>(yy)}};
}

// Puts a handle at each end of the axes of the outer ellipse, but never so close in that the disc would cover
// it.
void add_ellipse_handles(const LayerContext& context, size_t c, Vec2 centre) {
  Scene& scene = context.scene;
  const Model& model = context.to;
  if (!model.is_mixture() || !context.view.shows(Layer::ellipses) || !context.view.shows(Layer::controls) ||
      context.is_hidden(c) || !scene.plane->is_fitted())
    return;
  const auto [xx, xy, yy] = context.covariance_px(model, c);
  const double spread = std::hypot((xx - yy) / 2, xy);
  const double angle = std::atan2(2 * xy, xx - yy) / 2;
  const auto axis = [&](double turn, double variance) {
    return Vec2{std::cos(angle + turn), std::sin(angle + turn)} * std::sqrt(std::max(variance, 1e-12));
  };
  const std::array axes{axis(0, (xx + yy) / 2 + spread), axis(std::numbers::pi / 2, (xx + yy) / 2 - spread)};
  const float radius = scene.ellipse_levels.front().radius;
  for (size_t i = 0; i < (model.d == 1 ? 1 : 2); ++i) {
    const double reach =
        std::max<double>(radius, (scene.disc_radius_px + 20 * scene.scale) / axes[i].length());
    for (const double side : {-reach, reach}) {
      scene.handles.push_back({.cluster = model.id(c),
                               .at_px = centre + axes[i] * side,
                               .centre_px = centre,
                               .along_px = axes[i],
                               .across_px = axes[1 - i],
                               .radius = radius});
    }
  }
}

// Empty clusters come first, so that they hide no other, and the selected one comes last.
std::vector<size_t> drawing_order(const LayerContext& context) {
  std::vector<size_t> order(context.to.k());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](size_t c) { return context.step.has(EventKind::empty, c); });
  std::ranges::stable_partition(order,
                                [&](size_t c) { return context.shown_id(c) != context.view.selected; });
  return order;
}

// A disc is drawn over the earlier ones. The number of a covered disc moves out to a free side or, if there
// is none, is left out. Its badges go, since they would seem to be those of the disc on top.
std::vector<Tag> uncovered_tags(const Scene& scene, Colour outside_colour) {
  const double clearance_px = scene.disc_radius_px + 15 * scene.scale;  // it clears the ring of a selection
  std::vector<Tag> kept;
  const auto is_free = [&](Vec2 place) {
    const auto is_near = [&](const Tag& other) {
      return (other.text_px - place).length() < clearance_px - 1;
    };
    return std::ranges::none_of(scene.tags, is_near) && std::ranges::none_of(kept, is_near);
  };
  for (auto tag = scene.tags.begin(); tag != scene.tags.end(); ++tag) {
    const auto cover = std::find_if(tag + 1, scene.tags.end(), [&](const Tag& later) {
      return (later.centre_px - tag->centre_px).length() < 1.4 * scene.disc_radius_px;
    });
    if (cover == scene.tags.end()) {
      kept.push_back(*tag);
      continue;
    }
    const Vec2 offset = tag->centre_px - cover->centre_px;
    const Vec2 away = (offset.length() > 1 ? offset * (1 / offset.length()) : Vec2{-1, 0}) * clearance_px;
    for (const Vec2 side : {away, Vec2{-away.y, away.x}, Vec2{away.y, -away.x}, away * -1}) {
      if (!is_free(tag->centre_px + side)) continue;
      kept.push_back({.cluster = tag->cluster,
                      .centre_px = tag->centre_px,
                      .text_px = tag->centre_px + side,
                      .text = tag->text,
                      .text_colour = outside_colour});
      break;
    }
  }
  return kept;
}

}  // namespace

void add_centroids(const LayerContext& context) {
  Scene& scene = context.scene;
  const Step& step = context.step;
  const size_t k = context.to.k();
  scene.ellipses = context.view.shows(Layer::ellipses) && context.to.d > 1 && scene.plane->is_fitted() &&
                   (context.from.is_mixture() || context.to.is_mixture());
  const float radius = disc_radius(scene, k);
  scene.disc_radius_px = radius * scene.scale;
  for (const size_t c : drawing_order(context)) {
    if (std::isnan(context.centroid_in_plane(c).x)) continue;
    const bool empty = step.has(EventKind::empty, c);
    scene.glyphs.push_back({.from = pose_of(context, context.from, c),
                            .to = pose_of(context, context.to, c),
                            .hollow = empty ? 1.0F : 0.0F,
                            .colour = context.colour_of(c)});
    const Vec2 centre = context.centroid_px(c);
    if (context.shown_id(c) == context.view.selected) {
      scene.selected_px = centre;
      add_ellipse_handles(context, c, centre);
    }
    if (!scene.camera.plot_px.grown(scene.disc_radius_px).contains(centre)) continue;
    scene.centroids.push_back({context.to.id(c), centre, centre});
    if (radius < kLeastNumberedRadius) continue;
    scene.tags.push_back(
        {.cluster = context.to.id(c),
         .centre_px = centre,
         .text_px = centre,
         .text = std::to_string(context.shown_id(c)),
         .text_colour = empty ? context.theme().text : text_colour_on(context.colour_of(c)),
         .has_warning = step.has(EventKind::collapsed, c) || step.has(EventKind::singular, c),
         .frozen = context.to.frozen(c)});
  }
  scene.tags = uncovered_tags(scene, context.theme().text);
}

void add_trails(const LayerContext& context, std::span<const Model* const> past) {
  std::vector<Stroke>& trails = context.scene.trails;
  const float width = context.to.k() <= kMostBoldClusters ? 1.8F : 1.0F;
  const float width_px = width * context.scene.scale;
  for (size_t c = 0; c < context.to.k(); ++c) {
    const size_t id = context.to.id(c);
    const Colour colour = context.colour_of(c).towards(context.theme().text, 0.3F);
    // The trail of a cluster that was added by an edit begins with the first model that has it.
    const auto lacks_it = [&](const Model* model) { return !model->index_of(id); };
    const auto oldest = std::find_if(past.rbegin(), past.rend(), lacks_it).base();
    if (oldest == past.end() || context.is_hidden(c)) continue;
    const auto rested_px = [&](const Model* model) {
      return context.mean_px(*model, model->index_of(id).value());
    };
    Vec2 last = rested_px(*oldest);
    context.stroke(trails, last, last, 3.6F * width, colour);
    for (const Model* model : std::span(oldest, past.end())) {
      const Vec2 next = rested_px(model);
      const double length = (next - last).length();
      if (length < 2 * width_px) continue;
      context.stroke(trails, last, next, width, colour);
      if (length > 4 * width_px) context.stroke(trails, next, next, 2.8F * width, colour);
      last = next;
    }
    const Vec2 from = context.mean_px(context.from, c);
    const Vec2 to = context.mean_px(context.to, c);
    trails.push_back({.start = {to_float(last.x), to_float(last.y)},
                      .end_from = {to_float(from.x), to_float(from.y)},
                      .end_to = {to_float(to.x), to_float(to.y)},
                      .width = width_px,
                      .colour = colour});
  }
}

}  // namespace kstep
