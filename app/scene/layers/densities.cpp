// The layers that show the density of a mixture: contours in a plane, and curves over a single column.
#include <cmath>

#include "app/scene/contours.h"
#include "app/scene/layers/layers.h"

namespace kstep {
namespace {

// The mixture that the animation starts from. After a model with no covariances, nothing is blended.
const Model& earlier_mixture(const LayerContext& context) {
  return context.from.is_mixture() ? context.from : context.to;
}

}  // namespace

void add_density_contours(const LayerContext& context) {
  Scene& scene = context.scene;
  const Model& from = earlier_mixture(context);
  const Model& to = context.to;
  std::vector<Bump> bumps;
  for (size_t c = 0; c < to.k(); ++c) {
    if (context.is_hidden(c)) continue;
    Bump bump{std::lerp(from.weights[c], to.weights[c], scene.tween), context.centroid_px(c),
              context.covariance_px(to, c)};
    const std::array<double, 3> earlier = context.covariance_px(from, c);
    for (size_t e = 0; e < 3; ++e)
      bump.covariance[e] = std::lerp(earlier[e], bump.covariance[e], scene.tween);
    bumps.push_back(bump);
  }
  scene.contours = true;
  for (const Segment& segment : density_contours(bumps, scene.camera.plot_px, 5 * scene.scale)) {
    const float strength = 0.75F - 0.11F * static_cast<float>(segment.level);
    context.stroke(scene.borders, segment.a, segment.b, 1.2F,
                   context.theme().canvas.towards(context.theme().text, strength));
  }
}

// Each component's weighted density is drawn above the strip of points, which reaches from y = −1 to 1.
void add_density_curves(const LayerContext& context) {
  constexpr double kBase = 1.2;
  constexpr double kHeight = 1.8;
  const Model& from = earlier_mixture(context);
  const Model& to = context.to;
  const auto weight = [&](size_t c) {
    return std::lerp(from.weights[c], to.weights[c], context.scene.tween);
  };
  const auto sigma = [&](size_t c) {
    return std::sqrt(std::lerp(from.covariances[c], to.covariances[c], context.scene.tween));
  };
  // The spike of a collapsed component may run off the top, or it would flatten all the others.
  const double least_sigma = (context.scene.plane->x.high - context.scene.plane->x.low) / 100;
  double peak = 0;
  for (size_t c = 0; c < to.k(); ++c) peak = std::max(peak, weight(c) / std::max(sigma(c), least_sigma));
  for (size_t c = 0; c < to.k(); ++c) {
    if (context.is_hidden(c)) continue;
    const double mean = context.centroid_in_plane(c).x;
    const double height = kHeight * weight(c) / sigma(c) / peak;
    const auto at = [&](int sixteenths) {
      const double z = sixteenths / 16.0;
      return context.camera().px_from_plane({mean + z * sigma(c), kBase + height * std::exp(-z * z / 2)});
    };
    for (int i = -64; i < 64; ++i)
      context.stroke(context.scene.trails, at(i), at(i + 1), 2, context.colour_of(c));
  }
}

}  // namespace kstep
