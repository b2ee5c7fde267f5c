// The dashed outlines of a model to compare the fit with: the one that generated the data, or the one that a
// traced program should have reached.
#include <cmath>
#include <numbers>

#include "app/scene/layers/layers.h"

namespace kstep {
namespace {

// The ellipse centre + u cos t + v sin t, in `count` dashes.
void add_dashes(const LayerContext& context, Vec2 centre, Vec2 u, Vec2 v, int count, Colour colour) {
  const auto at = [&](double dash) {
    const double angle = 2 * std::numbers::pi * dash / count;
    return centre + u * std::cos(angle) + v * std::sin(angle);
  };
  for (int dash = 0; dash < count; ++dash)
    context.stroke(context.scene.borders, at(dash), at(dash + 0.5), 1.5F, colour);
}

// A component's outer ellipse. Its u and v are the columns of the covariance's Cholesky factor.
void add_dashed_ellipse(const LayerContext& context, const Model& model, size_t c, Colour colour) {
  const auto [xx, xy, yy] = context.covariance_px(model, c);
  if (!(xx > 0)) return;
  const Vec2 u{std::sqrt(xx), xy / std::sqrt(xx)};
  const Vec2 v{0, std::sqrt(std::max(0.0, yy - u.y * u.y))};
  const float radius = context.scene.ellipse_levels.front().radius;
  add_dashes(context, context.mean_px(model, c), u * radius, v * radius, radius > 1 ? 36 : 18, colour);
}

}  // namespace

void add_generating_model(const LayerContext& context, const Model& truth) {
  // At 1σ the dashes lie among the points, and so need more contrast.
  const Colour colour = context.theme().text.faded(context.view.shows(Layer::one_sigma) ? 0.9F : 0.45F);
  for (size_t c = 0; c < std::min(truth.k(), kMostContouredClusters); ++c)
    add_dashed_ellipse(context, truth, c, colour);
}

// Each expected mean gets a dashed ring. The ring has the colour of a warning if its centroid is visibly
// elsewhere, and a line joins it to one that lies outside.
void add_expected_model(const LayerContext& context, const Model& expected) {
  if (expected.k() != context.to.k()) return;
  const Theme& theme = context.theme();
  const double radius = context.scene.disc_radius_px + 7 * context.scene.scale;
  for (size_t c = 0; c < expected.k(); ++c) {
    const Vec2 centre = context.mean_px(expected, c);
    const Vec2 error = context.mean_px(context.to, c) - centre;
    add_dashes(context, centre, {radius, 0}, {0, radius}, 12,
               error.length() > 1 ? theme.warning : theme.text);
    if (error.length() > radius) {
      context.stroke(context.scene.borders, centre + error * (radius / error.length()), centre + error, 1.5F,
                     theme.warning);
    }
    if (expected.is_mixture() && expected.d > 1)
      add_dashed_ellipse(context, expected, c, theme.text.faded(0.7F));
  }
}

}  // namespace kstep
