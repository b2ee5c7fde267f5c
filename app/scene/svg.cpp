// SVG's syntax.
#include "app/scene/svg.h"

#include <fmt/format.h>

#include <numbers>

#include "app/scene/markup.h"

namespace kstep {
namespace {

std::string paint(const char* attribute, const std::optional<Colour>& colour) {
  if (!colour) return fmt::format(R"( {}="none")", attribute);
  const std::string opacity =
      colour->a == 255 ? "" : fmt::format(R"( {}-opacity="{:.3f}")", attribute, colour->a / 255.0);
  return fmt::format(R"( {}="#{:02x}{:02x}{:02x}"{})", attribute, colour->r, colour->g, colour->b, opacity);
}

std::string ending(const Svg::Style& style) {
  return paint("fill", style.fill) +
         (style.stroke ? paint("stroke", style.stroke) + fmt::format(R"( stroke-width="{:.2f}")", style.width)
                       : "") +
         "/>\n";
}

std::string box_of(const Rect& area) {
  return fmt::format(R"(x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}")", area.left, area.top,
                     std::max(0.0F, area.width()), std::max(0.0F, area.height()));
}

}  // namespace

void Svg::rect(const Rect& area, float rounding, const Style& style) {
  body_ += fmt::format(R"(<rect {} rx="{:.2f}")", box_of(area), rounding) + ending(style);
}

void Svg::ellipse(Vec2 centre, Vec2 radii, double angle, const Style& style) {
  if (radii.x == radii.y) {
    body_ += fmt::format(R"(<circle cx="{:.2f}" cy="{:.2f}" r="{:.2f}")", centre.x, centre.y, radii.x) +
             ending(style);
    return;
  }
  body_ +=
      fmt::format(R"-(<ellipse rx="{:.2f}" ry="{:.2f}" transform="translate({:.2f} {:.2f}) rotate({:.3f})")-",
                  radii.x, radii.y, centre.x, centre.y, angle * 180 / std::numbers::pi) +
      ending(style);
}

void Svg::path(std::span<const Vec2> points, bool closed, const Style& style) {
  body_ += closed ? R"(<polygon points=")" : R"(<polyline points=")";
  for (const Vec2 point : points) body_ += fmt::format("{:.2f},{:.2f} ", point.x, point.y);
  body_ += '"' + ending(style);
}

void Svg::text(Vec2 baseline, float anchor, bool upright, const Type& type, Colour colour,
               std::string_view words) {
  body_ += fmt::format(
      R"-(<text transform="translate({:.2f} {:.2f}){}" font-size="{:.2f}" text-anchor="{}"{}{}{}>{}</text>)-"
      "\n",
      baseline.x, baseline.y, upright ? " rotate(-90)" : "", type.size_px,
      anchor < 0.25F   ? "start"
      : anchor < 0.75F ? "middle"
                       : "end",
      type.monospaced ? R"( font-family="JetBrains Mono, monospace")" : "",
      type.strong ? R"( font-weight="600")" : "", paint("fill", colour), escaped(words));
}

void Svg::image(const Rect& area, std::string_view png) {
  body_ += fmt::format(R"(<image {} xlink:href="data:image/png;base64,{}"/>)"
                       "\n",
                       box_of(area), base64(png));
}

void Svg::begin_clip(const Rect& area) {
  body_ += fmt::format(R"-(<clipPath id="clip{0}{1}"><rect {2}/></clipPath><g clip-path="url(#clip{0}{1})">)-"
                       "\n",
                       prefix_, ++clips_, box_of(area));
}

void Svg::add(const Svg& part, Vec2 offset) {
  body_ += fmt::format(R"-(<g transform="translate({} {})">)-"
                       "\n{}</g>\n",
                       offset.x, offset.y, part.body_);
}

std::string Svg::document(int width, int height, Colour ground) const {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" xml:space="preserve" width="{0}" height="{1}"
 viewBox="0 0 {0} {1}" font-family="Inter, Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round">
<rect width="{0}" height="{1}"{2}/>
{3}</svg>
)",
                     width, height, paint("fill", ground), body_);
}

}  // namespace kstep
