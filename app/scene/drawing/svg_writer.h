// SVG's syntax for the shapes of a vector picture.
#pragma once

#include "app/scene/drawing/drawing.h"

namespace kstep {

std::string css_colour(Colour colour);  // "#rrggbb", without its alpha

// One writer serves one picture, whose clip paths it numbers.
class SvgWriter {
 public:
  std::string markup_of(const Drawing::Shape& shape) { return std::visit(*this, shape); }

  std::string operator()(const Drawing::Box& box) const;
  std::string operator()(const Drawing::Ellipse& ellipse) const;
  std::string operator()(const Drawing::Path& path) const;
  std::string operator()(const Drawing::Text& text) const;
  std::string operator()(const Drawing::Bitmap& bitmap) const;
  std::string operator()(const Drawing::Clip& clip);
  std::string operator()(const Drawing::Shift& shift) const;
  std::string operator()(const Drawing::End& /*end*/) const { return "</g>\n"; }

 private:
  int clips_ = 0;
};

std::string svg_document(const Drawing& drawing, const Sheet& sheet);

}  // namespace kstep
