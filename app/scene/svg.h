// A vector picture, in the canvas's pixels. All text is escaped, so a user's stays text.
#pragma once

#include "app/scene/scene.h"

namespace kstep {

class Svg {
 public:
  struct Style {
    std::optional<Colour> fill;
    std::optional<Colour> stroke;
    float width = 1;
  };

  struct Type {
    bool monospaced = false;
    bool strong = false;
    float size_px = 0;  // of an em
  };

  // An empty picture, to be drawn in and then passed to `add`. `name` keeps the ids of its clip paths unique.
  Svg part(const std::string& name) const {
    Svg empty;
    empty.prefix_ = prefix_ + name + "-";
    return empty;
  }

  void rect(const Rect& area, float rounding, const Style& style);
  void ellipse(Vec2 centre, Vec2 radii, double angle, const Style& style);
  void path(std::span<const Vec2> points, bool closed, const Style& style);
  // `anchor` runs from 0 (the text begins at `baseline`) to 1 (it ends there). Upright text reads from the
  // bottom up.
  void text(Vec2 baseline, float anchor, bool upright, const Type& type, Colour colour,
            std::string_view words);
  void image(const Rect& area, std::string_view png);

  void begin_clip(const Rect& area);
  void end_clip() { body_ += "</g>\n"; }
  void add(const Svg& part, Vec2 offset = {});

  std::string document(int width, int height, Colour ground) const;

 private:
  std::string prefix_;
  std::string body_;
  int clips_ = 0;
};

// One layer of a scene's points: each by itself or, where they are binned, as a PNG of the plot.
struct PointsDrawn {
  std::vector<Sprite> sprites;
  std::string png;
};

// Adds what the renderer would draw of a scene, with any animation finished.
void add_scene(Svg& svg, const Scene& scene, const std::array<PointsDrawn, Scene::kPointLayers>& points);

}  // namespace kstep
