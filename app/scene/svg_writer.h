// SVG's syntax for the shapes of a vector picture.
#pragma once

#include "app/scene/svg.h"

namespace kstep {

std::string css_colour(Colour colour);  // "#rrggbb", without its alpha

// One writer serves one picture, whose clip paths it numbers.
class SvgWriter {
 public:
  std::string markup_of(const Svg::Shape& shape) { return std::visit(*this, shape); }

  std::string operator()(const Svg::Box& box) const;
  std::string operator()(const Svg::Ellipse& ellipse) const;
  std::string operator()(const Svg::Path& path) const;
  std::string operator()(const Svg::Text& text) const;
  std::string operator()(const Svg::Bitmap& bitmap) const;
  std::string operator()(const Svg::Clip& clip);
  std::string operator()(const Svg::Shift& shift) const;
  std::string operator()(const Svg::End& /*end*/) const { return "</g>\n"; }

 private:
  int clips_ = 0;
};

}  // namespace kstep
