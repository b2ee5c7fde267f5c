// What the layers of a scene share: clipping, colours, and the projection of a model into pixels.
#include "app/scene/layers/layers.h"

namespace kstep {
namespace {

// Cuts a segment down to a rectangle (Liang and Barsky), since float32 cannot place a line from ends that lie
// far outside. Returns whether any of it is left.
bool clip(Vec2& a, Vec2& b, const Rect& rect) {
  double enter = 0;
  double leave = 1;
  const Vec2 along = b - a;
  for (const auto& [rate, room] :
       {std::pair{-along.x, a.x - rect.left}, std::pair{along.x, rect.right - a.x},
        std::pair{-along.y, a.y - rect.top}, std::pair{along.y, rect.bottom - a.y}}) {
    if (rate == 0 && room < 0) return false;
    if (rate < 0) enter = std::max(enter, room / rate);
    if (rate > 0) leave = std::min(leave, room / rate);
  }
  b = a + along * leave;
  a = a + along * enter;
  return enter <= leave;
}

}  // namespace

void add_stroke(std::vector<Stroke>& strokes, const Camera& camera, Vec2 a, Vec2 b, float width,
                Colour colour) {
  if (!clip(a, b, camera.plot_px.grown(2 * width))) return;
  strokes.push_back({.start = {to_float(a.x), to_float(a.y)},
                     .end_from = {to_float(b.x), to_float(b.y)},
                     .end_to = {to_float(b.x), to_float(b.y)},
                     .width = width,
                     .colour = colour});
}

Colour LayerContext::colour_of(size_t c) const {
  if (is_hidden(c)) return theme().border;
  // While the points are coloured by something other than their cluster, a centroid in its cluster's colour
  // would seem to belong with unrelated points.
  const bool is_neutral = is_from_table(rendered.colouring) ||
                          (is_ramp(rendered.colouring) && rendered.colouring != Colouring::pick_probability);
  return is_neutral ? theme().text : theme().cluster(shown_id(c));
}

Vec2 LayerContext::centroid_in_plane(size_t c) const {
  if (!scene.plane->is_fitted()) return {(*rendered.places)[c][0], (*rendered.places)[c][1]};
  return project(*scene.plane, from.mean(c)) * (1 - scene.tween) +
         project(*scene.plane, to.mean(c)) * scene.tween;
}

Vec2 LayerContext::mean_px(const Model& model, size_t c) const { return scene.mean_px(model, c); }

std::array<double, 3> LayerContext::covariance_px(const Model& model, size_t c) const {
  const Plane& plane = *scene.plane;
  const Vec2 px = camera().px_per_unit;
  return {model.covariance_along(c, plane.x.weights, plane.x.weights) * px.x * px.x,
          -model.covariance_along(c, plane.x.weights, plane.y.weights) * px.x * px.y,
          model.covariance_along(c, plane.y.weights, plane.y.weights) * px.y * px.y};
}

void add_fill(Scene& scene, std::span<const Vec2> corners, Colour colour) {
  for (size_t i = 1; i + 1 < corners.size(); ++i) {
    for (const Vec2 p : {corners[0], corners[i], corners[i + 1]})
      scene.fills.push_back({{to_float(p.x), to_float(p.y)}, colour});
  }
}

}  // namespace kstep
