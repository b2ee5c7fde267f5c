// A vector picture in the canvas's pixels: a list of shapes, which is written as SVG, as PDF or into a web
// page. Every writer keeps a user's text as text.
#pragma once

#include <variant>

#include "app/scene/scene.h"

namespace kstep {

class Drawing {
 public:
  static constexpr float kSlant = 0.17F;  // of italics: that of Inter's own

  struct Style {
    std::optional<Colour> fill;
    std::optional<Colour> stroke;
    float width = 1;
  };

  struct Type {
    bool monospaced = false;
    bool strong = false;
    float size_px = 0;    // of an em
    bool italic = false;  // the same face, slanted
  };

  struct Box {
    Rect area;
    float rounding;
    Style style;
  };
  struct Ellipse {
    Vec2 centre;
    Vec2 radii;
    double angle;  // clockwise, in radians
    Style style;
  };
  struct Path {
    std::vector<Vec2> points;
    bool closed;
    Style style;
  };
  struct Text {
    Vec2 baseline;
    float anchor;
    bool vertical;
    Type type;
    Colour colour;
    std::string words;

    // The name that SVG has for the anchor.
    const char* anchor_name() const { return anchor < 0.25F ? "start" : anchor < 0.75F ? "middle" : "end"; }
  };
  struct Bitmap {
    Rect area;
    std::string png;
  };
  // A clip or a shift applies to the shapes between it and its End.
  struct Clip {
    Rect area;
  };
  struct Shift {
    Vec2 offset;
  };
  struct End {};
  using Shape = std::variant<Box, Ellipse, Path, Text, Bitmap, Clip, Shift, End>;

  // A layer with more points than this is to be added as an image.
  explicit Drawing(uint64_t most_points = kMaxSprites) : most_points_(most_points) {}

  void rect(const Rect& area, float rounding, const Style& style);
  void ellipse(Vec2 centre, Vec2 radii, double angle, const Style& style);
  void path(std::span<const Vec2> points, bool closed, const Style& style);
  // `anchor` runs from 0 (the text begins at `baseline`) to 1 (it ends there). Upright text reads from the
  // bottom up.
  void text(Vec2 baseline, float anchor, bool vertical, const Type& type, Colour colour,
            std::string_view words);
  void image(const Rect& area, std::string_view png);

  void begin_clip(const Rect& area) { shapes_.emplace_back(Clip{area}); }
  void end_clip() { shapes_.emplace_back(End{}); }
  void add(const Drawing& part, Vec2 offset = {});

  uint64_t most_points() const { return most_points_; }
  const std::vector<Shape>& shapes() const { return shapes_; }  // from back to front

 private:
  uint64_t most_points_;
  std::vector<Shape> shapes_;
};

// The part of a vector picture that a file shows, and the colour behind it.
struct Sheet {
  double width_px = 0;
  double height_px = 0;
  Colour ground;
  std::optional<double> px_per_pt;  // if it has a printed size
};

// One layer of a scene's points: each by itself or, where they are many, as a PNG of the plot.
struct PointsDrawn {
  std::vector<Sprite> sprites;
  std::string png;
};

// Adds what the renderer would draw of a scene, with any animation finished.
void add_scene(Drawing& drawing, const Scene& scene,
               const std::array<PointsDrawn, Scene::kPointLayers>& points);

}  // namespace kstep
