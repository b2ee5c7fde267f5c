// Writes a vector picture in SVG's syntax.
#include "app/scene/drawing/svg_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "app/scene/markup.h"

namespace kstep {
namespace {

std::string paint(const char* attribute, const std::optional<Colour>& colour) {
  if (!colour) return fmt::format(R"( {}="none")", attribute);
  const std::string opacity =
      colour->a == 255 ? "" : fmt::format(R"( {}-opacity="{:.3f}")", attribute, colour->a / 255.0);
  return fmt::format(R"( {}="{}"{})", attribute, css_colour(*colour), opacity);
}

std::string ending(const Drawing::Style& style) {
  return paint("fill", style.fill) +
         (style.stroke ? paint("stroke", style.stroke) + fmt::format(R"( stroke-width="{:.2f}")", style.width)
                       : "") +
         "/>\n";
}

std::string box_of(const Rect& area) {
  return fmt::format(R"(x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}")", area.left, area.top,
                     std::max(0.0F, area.width()), std::max(0.0F, area.height()));
}

// With Hebrew or Arabic in it, a line takes its direction from its first letter, as it does on the canvas.
const char* direction_of(std::string_view words) {
  const bool has_right_to_left = std::ranges::any_of(words, [](unsigned char byte) {
    return byte >= 0xD6 && byte <= 0xDF;  // in UTF-8, these begin U+0580 to U+07FF
  });
  return has_right_to_left ? R"( style="unicode-bidi:plaintext")" : "";
}

}  // namespace

std::string css_colour(Colour colour) {
  return fmt::format("#{:02x}{:02x}{:02x}", colour.r, colour.g, colour.b);
}

std::string SvgWriter::operator()(const Drawing::Box& box) const {
  return fmt::format(R"(<rect {} rx="{:.2f}")", box_of(box.area), box.rounding) + ending(box.style);
}

std::string SvgWriter::operator()(const Drawing::Ellipse& ellipse) const {
  const auto& [centre, radii, angle, style] = ellipse;
  if (radii.x == radii.y)
    return fmt::format(R"(<circle cx="{:.2f}" cy="{:.2f}" r="{:.2f}")", centre.x, centre.y, radii.x) +
           ending(style);
  return fmt::format(
             R"-(<ellipse rx="{:.2f}" ry="{:.2f}" transform="translate({:.2f} {:.2f}) rotate({:.3f})")-",
             radii.x, radii.y, centre.x, centre.y, angle * 180 / std::numbers::pi) +
         ending(style);
}

std::string SvgWriter::operator()(const Drawing::Path& path) const {
  std::string markup = path.closed ? R"(<polygon points=")" : R"(<polyline points=")";
  for (const Vec2 point : path.points) markup += fmt::format("{:.2f},{:.2f} ", point.x, point.y);
  return markup + '"' + ending(path.style);
}

std::string SvgWriter::operator()(const Drawing::Text& text) const {
  return fmt::format(
      R"-(<text transform="translate({:.2f} {:.2f}){}" font-size="{:.2f}" text-anchor="{}"{}{}{}{}{}>{}</text>)-"
      "\n",
      text.baseline.x, text.baseline.y, text.vertical ? " rotate(-90)" : "", text.type.size_px,
      text.anchor_name(), text.type.monospaced ? R"( font-family="JetBrains Mono, monospace")" : "",
      text.type.strong ? R"( font-weight="600")" : "", text.type.italic ? R"( font-style="italic")" : "",
      paint("fill", text.colour), direction_of(text.words), escaped(text.words));
}

std::string SvgWriter::operator()(const Drawing::Bitmap& bitmap) const {
  return fmt::format(R"(<image {} xlink:href="data:image/png;base64,{}"/>)"
                     "\n",
                     box_of(bitmap.area), base64(bitmap.png));
}

std::string SvgWriter::operator()(const Drawing::Clip& clip) {
  return fmt::format(R"-(<clipPath id="clip{0}"><rect {1}/></clipPath><g clip-path="url(#clip{0})">)-"
                     "\n",
                     ++clips_, box_of(clip.area));
}

std::string SvgWriter::operator()(const Drawing::Shift& shift) const {
  return fmt::format("<g transform=\"translate({} {})\">\n", shift.offset.x, shift.offset.y);
}

std::string svg_document(const Drawing& drawing, const Sheet& sheet) {
  const auto length = [&](double px) {
    return sheet.px_per_pt ? fmt::format("{:.2f}pt", px / *sheet.px_per_pt) : fmt::format("{}", px);
  };
  std::string markup = fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" xml:space="preserve" width="{0}" height="{1}"
 viewBox="0 0 {2:g} {3:g}" font-family="Inter, Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round">
<rect width="{2:g}" height="{3:g}"{4}/>
)",
                                   length(sheet.width_px), length(sheet.height_px), sheet.width_px,
                                   sheet.height_px, paint("fill", sheet.ground));
  SvgWriter writer;
  for (const Drawing::Shape& shape : drawing.shapes()) markup += writer.markup_of(shape);
  return markup + "</svg>\n";
}

}  // namespace kstep
