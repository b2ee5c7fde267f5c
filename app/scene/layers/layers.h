// The functions that each add one layer to a Scene, and what they share. `build_scene` chooses among them.
#pragma once

#include <algorithm>
#include <array>

#include "app/scene/scene.h"

namespace kstep {

constexpr size_t kMostNumberedClusters = 100;
constexpr size_t kMostContouredClusters = 256;

// A coordinate as the shaders take it, kept finite.
inline float to_float(double px) { return static_cast<float>(std::clamp(px, -1e9, 1e9)); }

// Adds the part of the segment that can be seen in the camera's plot, if there is any.
void add_stroke(std::vector<Stroke>& strokes, const Camera& camera, Vec2 a, Vec2 b, float width,
                Colour colour);

// A scene that is being built, and the step that it shows. Clusters are given by their index in the model.
struct LayerContext {
  Scene& scene;
  const View& view;
  const RenderedStep& rendered;
  const Step& step;
  // The centroids are `scene.tween` of the way from one model to the other. At rest the two are the same.
  const Model& from;
  const Model& to;

  const Camera& camera() const { return scene.camera; }
  const Theme& theme() const { return *scene.theme; }

  // The mixture that the animation starts from. After a model with no covariances, nothing is blended.
  const Model& earlier_mixture() const { return from.is_mixture() ? from : to; }

  // The number that the cluster is shown with. In a compared run, it is that of its match in the open run.
  size_t shown_id(size_t c) const { return colour_number(to.id(c), rendered.colour_map); }
  bool is_hidden(size_t c) const { return view.hides(shown_id(c)); }
  Colour colour_of(size_t c) const;

  // Where the centroid is at this moment of the animation. In a plane that is not fitted it is at the mean of
  // its rows, or at NaN if it has none.
  Vec2 centroid_in_plane(size_t c) const;
  Vec2 centroid_px(size_t c) const { return camera().px_from_plane(centroid_in_plane(c)); }
  Vec2 mean_px(const Model& model, size_t c) const;
  // The covariance of the component's marginal in the plane: xx, xy and yy, with y pointing down.
  std::array<double, 3> covariance_px(const Model& model, size_t c) const;

  // `width` is in the design's pixels.
  void stroke(std::vector<Stroke>& strokes, Vec2 a, Vec2 b, float width, Colour colour) const {
    add_stroke(strokes, camera(), a, b, width * scene.scale, colour);
  }
};

// points.cpp
void add_points(const LayerContext& context, float fade);

// assignments.cpp: which point belongs to which cluster.
void add_spokes(const LayerContext& context);  // a line from each point to its centroid
void add_voronoi_cells(const LayerContext& context);

// centroids.cpp
void add_centroids(const LayerContext& context);  // discs, ellipses, numbers and drag handles
// `past` holds the models that the centroids have rested at, oldest first.
void add_trails(const LayerContext& context, std::span<const Model* const> past);

// densities.cpp: the density of a mixture.
void add_density_contours(const LayerContext& context);

// column_figure.cpp: the histogram of a single column, with the model's curves. It takes `fade` as
// `add_points` does.
void add_column_figure(const LayerContext& context, float fade);

// reference_models.cpp: dashed outlines of a model to compare the fit with.
void add_generating_model(const LayerContext& context, const Model& truth);
void add_expected_model(const LayerContext& context, const Model& expected);  // after `add_centroids`

// Adds a fan of triangles, from the first corner.
void add_fill(Scene& scene, std::span<const Vec2> corners, Colour colour);

}  // namespace kstep
