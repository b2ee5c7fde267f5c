// What to draw in one frame, in pixels, derived from the state and the time. It knows nothing of OpenGL.
#pragma once

#include "app/scene/animation.h"
#include "app/scene/camera.h"
#include "app/scene/theme.h"
#include "app/scene/ticks.h"

namespace kstep {

// The Mahalanobis radii within which a two-dimensional Gaussian holds 50% and 95% of its mass.
constexpr float kHalfMassRadius = 1.17741F;
constexpr float kMostMassRadius = 2.44775F;

// One of the ellipses that each component is drawn with.
struct EllipseLevel {
  float radius;  // a Mahalanobis distance
  float width;   // in the design's pixels
};

// The outermost comes first.
std::vector<EllipseLevel> ellipse_levels_of(const View& view);

struct ColumnFigure;

// Stroke, Glyph and FillVertex are uploaded as they are, so their layout must match the vertex attributes in
// renderer.cpp.

// A line with round ends. Its far end glides from `end_from` to `end_to`. With no length it is a dot.
struct Stroke {
  float start[2];
  float end_from[2];
  float end_to[2];
  float width;
  Colour colour;
};

// A cluster's disc and ellipses. The shaders blend its two poses by the scene's `tween`.
struct Glyph {
  struct Pose {
    float centre[2];
    float covariance[3];  // xx, xy, yy; zero where there is no ellipse
  };

  Pose from;
  Pose to;
  float hollow;  // 1 for an empty cluster
  Colour colour;
};

struct FillVertex {
  float position[2];
  Colour colour;
};

// How a mark becomes a colour. shaders/marks.glsl has the same numbers.
enum class PointLook {
  clusters,
  changed,     // only the points that changed cluster have their colour
  shade_ramp,  // the shade is a place on the ramp
  code_ramp,   // the colour code is
  classes,     // as clusters, but in the palette of classes
  blend,       // the colour code names two clusters, and the shade mixes them
};

struct PointLayer {
  PicturePtr picture;  // null if there is none for this plane yet
  Vec2 origin_px;      // its bottom left corner, which moves with the camera until there is a new picture
  Vec2 px_per_bin;
  float radius_px = 1;
  float opacity = 1;
  float fade = 1;             // from the earlier colours (0) to the present ones (1)
  bool ring_changed = false;  // rings the points whose cluster has changed
  PointLook look = PointLook::clusters;
  float dimming = 0;            // how far all its colours move towards that of the canvas
  bool dims_unchanged = false;  // dims the other points, if points are too small for rings
  bool shapes = false;
  bool current = false;  // the picture was made for this very camera
};

// A centroid's number, and the marks beside it.
struct Tag {
  size_t cluster = 0;  // its id
  Vec2 centre_px;
  Vec2 text_px;  // beside the disc if another disc covers its centre
  std::string text;
  Colour text_colour;
  bool has_warning = false;  // it has collapsed or is singular
  bool frozen = false;

  bool is_beside_disc() const { return (text_px - centre_px).length() > 0; }
};

// Where the pointer can take hold of a cluster.
struct DragHandle {
  size_t cluster = 0;  // its id
  Vec2 at_px;
  Vec2 centre_px;
  // For a handle of an ellipse: one standard deviation along the handle's axis, and along the other.
  Vec2 along_px;
  Vec2 across_px;
  float radius = 1;  // that ellipse's Mahalanobis radius
};

// Listed from back to front.
struct Scene {
  std::shared_ptr<const Theme> theme;
  Camera camera;
  std::shared_ptr<const Plane> plane;
  float scale = 1;  // physical pixels to one of the design's
  float tween = 1;  // how far glyphs and strokes have moved from `from` to `to`
  bool in_matrix = false;

  Plane labelled;  // the plane, with the titles and the units that its axes are labelled in
  std::vector<Tick> x_ticks;
  std::vector<Tick> y_ticks;
  std::vector<FillVertex> fills;
  std::vector<Stroke> grid;  // grid lines, and spokes from points to their centroids
  PointLayer left_out_points;
  PointLayer points;
  PointLayer selected_left_out_points;
  PointLayer selected_points;
  std::vector<Stroke> borders;  // borders of cells, contours, and dashed ellipses
  std::vector<Stroke> trails;
  std::vector<Glyph> glyphs;
  bool ellipses = false;
  std::vector<EllipseLevel> ellipse_levels;
  bool contours = false;
  float disc_radius_px = 0;
  std::vector<Tag> tags;
  std::vector<DragHandle> centroids;
  std::optional<Vec2> selected_px;
  std::vector<DragHandle> handles;                    // of the selected component
  std::shared_ptr<const ColumnFigure> column_figure;  // set if one column is fitted, and is shown by itself

  static constexpr size_t kPointLayers = 4;
  std::array<const PointLayer*, kPointLayers> point_layers() const {
    return {&left_out_points, &points, &selected_left_out_points, &selected_points};
  }

  Vec2 point_px(const Dataset& data, uint32_t point) const {
    return camera.px_from_plane(place_of_point(*plane, data, point));
  }
  Vec2 mean_px(const Model& model, size_t c) const {
    return camera.px_from_plane(project(*plane, model.mean(c)));
  }
};

inline bool can_be_standardised(const Feature& feature) { return !feature.constant && feature.variance > 0; }

// The plane as its axes are labelled in this view. `data` is what it is a plane of.
Plane labelled_plane(const Plane& plane, const View& view, const Dataset& data);
std::vector<Tick> vertical_ticks(const Camera& camera, const Plane& plane, float scale);

// `steps` is the run that `rendered` belongs to, or empty if it belongs to an earlier one. Without a step,
// the scene has axes alone.
Scene build_scene(const View& view, const std::shared_ptr<const Plane>& plane, const Camera& camera,
                  float scale, const RenderedStep& rendered, std::span<const StepPtr> steps,
                  const Animation& animation);

}  // namespace kstep
