// Edits of a model as they are seen in a plane.
#include "app/document/plane_edits.h"

#include <cmath>
#include <numeric>

#include "engine/analysis/incidents.h"
#include "engine/analysis/step_words.h"
#include "engine/base/errors.h"
#include "engine/cluster/edits.h"
#include "engine/data/linalg.h"

namespace kstep {

PlanePoint seen_in(const Plane& plane, std::span<const double> point) {
  const auto along = [&](const Axis& axis) { return dot(point, axis.weights); };
  return {along(plane.x), along(plane.y)};
}

std::vector<double> moved_to(std::span<const double> point, const Plane& plane, const PlanePoint& place) {
  std::vector<double> moved(point.begin(), point.end());
  const PlanePoint from = seen_in(plane, point);
  for (size_t j = 0; j < moved.size(); ++j) {
    moved[j] += (place[0] - from[0]) * plane.x.weights[j] + (place[1] - from[1]) * plane.y.weights[j];
    if (!(std::abs(moved[j]) <= kMaxStored))
      throw InputError("that place is over 1e16 typical deviations from the data. Choose a nearer one.");
  }
  return moved;
}

Matrix covariance_in(const Plane& plane, const Model& model, size_t c) {
  if (!model.is_mixture()) throw InputError("a k-means cluster has no ellipse. Go on to EM first.");
  const auto along = [&](const Axis& a, const Axis& b) {
    return model.covariance_along(c, a.weights, b.weights);
  };
  return {along(plane.x, plane.x), along(plane.x, plane.y), along(plane.y, plane.x), along(plane.y, plane.y)};
}

Edit move_mean(const Step& step, size_t c, const Plane& plane, const PlanePoint& place) {
  const Model& model = *step.model;
  return {with_mean(model, c, moved_to(model.mean(c), plane, place)),
          "moved " + name_of_cluster(model.id(c), step), model.id(c)};
}

Edit add_cluster(const Step& step, std::span<const double> mean) {
  Model model = with_cluster(*step.model, mean);
  const size_t id = model.id(model.k() - 1);
  return {std::move(model), "added " + name_of_cluster(id, step), id};
}

Edit add_cluster_at(const Step& step, const Plane& plane, const PlanePoint& place) {
  const Model& model = *step.model;
  const auto distance = [&](size_t c) {
    const PlanePoint at = seen_in(plane, model.mean(c));
    return std::hypot(at[0] - place[0], at[1] - place[1]);
  };
  size_t nearest = 0;
  for (size_t c = 1; c < model.k(); ++c) nearest = distance(c) < distance(nearest) ? c : nearest;
  return add_cluster(step, moved_to(model.mean(nearest), plane, place));
}

Edit set_covariance(const Step& step, size_t c, const Plane& plane, Matrix wanted) {
  const Model& model = *step.model;
  const size_t d = model.d;
  Matrix shown = covariance_in(plane, model, c);
  if (d == 1) {  // a strip's second axis means nothing, so it is given a variance that does not change
    wanted = {wanted[0], 0, 0, 1};
    shown[3] = 1;
  }
  const std::optional<Matrix> from = cholesky(shown, 2);
  const std::optional<Matrix> to = cholesky(wanted, 2);
  if (!from || !to || !(wanted[0] + wanted[3] < 1e40)) {
    throw InputError(
        "no ellipse has that covariance. Give positive variances within the data's range, and an XY whose "
        "square is below their product.");
  }
  // In the plane the map is M = to · from⁻¹. With the axes as the rows of A, in full it is I + Aᵀ (M − I) A.
  const std::array<const Axis*, 2> axes{&plane.x, &plane.y};
  const Matrix inverse = invert_lower(*from, 2);
  Matrix stretch(d * d);
  for (size_t j = 0; j < d; ++j) stretch[j * d + j] = 1;
  for (size_t a = 0; a < 2; ++a) {
    for (size_t b = 0; b < 2; ++b) {
      const double gain = (*to)[a * 2] * inverse[b] + (*to)[a * 2 + 1] * inverse[2 + b] - (a == b ? 1 : 0);
      for (size_t e = 0; e < d * d; ++e)
        stretch[e] += gain * axes[a]->weights[e / d] * axes[b]->weights[e % d];
    }
  }
  return {with_stretch(model, c, stretch, step.settings->covariance == CovarianceKind::tied),
          "reshaped " + name_of_cluster(model.id(c), step), model.id(c)};
}

}  // namespace kstep
