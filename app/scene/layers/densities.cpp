// The layer that shows the density of a mixture in a plane, as contours.
#include <cmath>

#include "app/scene/contours.h"
#include "app/scene/layers/layers.h"

namespace kstep {

void add_density_contours(const LayerContext& context) {
  Scene& scene = context.scene;
  const Model& from = context.earlier_mixture();
  const Model& to = context.to;
  std::vector<PlaneGaussian> gaussians;
  for (size_t c = 0; c < to.k(); ++c) {
    if (context.is_hidden(c)) continue;
    PlaneGaussian gaussian{std::lerp(from.weights[c], to.weights[c], scene.tween), context.centroid_px(c),
                           context.covariance_px(to, c)};
    const std::array<double, 3> earlier = context.covariance_px(from, c);
    for (size_t e = 0; e < 3; ++e)
      gaussian.covariance[e] = std::lerp(earlier[e], gaussian.covariance[e], scene.tween);
    gaussians.push_back(gaussian);
  }
  scene.contours = true;
  for (const Segment& segment : density_contours(gaussians, scene.camera.plot_px, 5 * scene.scale)) {
    const float strength = 0.75F - 0.11F * static_cast<float>(segment.level);
    context.stroke(scene.borders, segment.a, segment.b, 1.2F,
                   context.theme().canvas.towards(context.theme().text, strength));
  }
}

}  // namespace kstep
