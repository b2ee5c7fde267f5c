// Records the shapes of a vector picture.
#include "app/scene/drawing/drawing.h"

namespace kstep {

void Drawing::rect(const Rect& area, float rounding, const Style& style) {
  shapes_.emplace_back(Box{area, rounding, style});
}

void Drawing::ellipse(Vec2 centre, Vec2 radii, double angle, const Style& style) {
  shapes_.emplace_back(Ellipse{centre, radii, angle, style});
}

void Drawing::path(std::span<const Vec2> points, bool closed, const Style& style) {
  shapes_.emplace_back(Path{{points.begin(), points.end()}, closed, style});
}

void Drawing::text(Vec2 baseline, float anchor, bool vertical, const Type& type, Colour colour,
                   std::string_view words) {
  shapes_.emplace_back(Text{baseline, anchor, vertical, type, colour, std::string(words)});
}

void Drawing::image(const Rect& area, std::string_view png) {
  shapes_.emplace_back(Bitmap{area, std::string(png)});
}

void Drawing::add(const Drawing& part, Vec2 offset) {
  const bool is_shifted = offset.length() > 0;
  if (is_shifted) shapes_.emplace_back(Shift{offset});
  shapes_.insert(shapes_.end(), part.shapes_.begin(), part.shapes_.end());
  if (is_shifted) shapes_.emplace_back(End{});
}

}  // namespace kstep
