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

// The next three are read by shaders as they stand.

// A line with round ends. Its far end glides from `end_from` to `end_to`. With no length it is a dot.
struct Stroke {
  float start[2];
  float end_from[2];
  float end_to[2];
  float width;
  Colour colour;
};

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

struct PointLayer {
  PicturePtr picture;  // null if there is none for this plane yet
  Vec2 origin_px;      // of its bottom left corner; it may have been painted for an earlier camera
  Vec2 px_per_bin;
  float radius_px = 1;
  float opacity = 1;
  float fade = 1;             // from the colours before to those now
  bool ring_changed = false;  // the points whose cluster differs from their mark before
  Colouring colouring = Colouring::cluster;
  bool dims_unchanged = false;  // where there is no room for rings
  bool shapes = false;
  bool current = false;  // it was painted for this very camera
};

// A centroid's number, and the badges that it wears.
struct Tag {
  Vec2 centre_px;
  std::string text;
  Colour ink;
  bool badged = false;
  bool frozen = false;
};

// Where the pointer can take hold of a cluster.
struct DragHandle {
  size_t cluster = 0;  // its id
  Vec2 at_px;
  Vec2 centre_px;
  // For a handle of an ellipse: one standard deviation along the handle's axis, and along the other.
  Vec2 along_px;
  Vec2 across_px;
};

// Listed from back to front.
struct Scene {
  const Theme* theme = nullptr;
  Camera camera;
  std::shared_ptr<const Plane> plane;
  float scale = 1;  // physical pixels to one of the design's
  float tween = 1;  // of glyphs and strokes

  std::vector<Tick> x_ticks;
  std::vector<Tick> y_ticks;
  std::vector<FillVertex> fills;
  std::vector<Stroke> grid;  // and the lines from points to their centroids
  PointLayer points;
  std::vector<Stroke> borders;  // of cells, and contours and true components
  std::vector<Stroke> trails;   // and the density curves of one column
  std::vector<Glyph> glyphs;
  bool ellipses = false;
  bool contours = false;
  float disc_radius_px = 0;
  std::vector<Tag> tags;
  std::vector<DragHandle> centroids;
  std::optional<Vec2> selected_px;
  std::vector<DragHandle> handles;  // of the selected component
};

std::vector<Tick> vertical_ticks(const Camera& camera, const Plane& plane, float scale);

// `steps` is the run that `rendered` belongs to, or empty if it belongs to an earlier one. Without a step,
// the scene has axes alone.
Scene build_scene(const View& view, const Camera& camera, float scale, const RenderedStep& rendered,
                  std::span<const StepPtr> steps, const Animation& animation);

}  // namespace kstep
