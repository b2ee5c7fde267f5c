// Adds a scene to a Drawing, for SVG, PDF and web pages. It repeats what the shaders do, and a test checks
// that the two pictures agree.
#include <numbers>

#include "app/scene/drawing/drawing.h"

namespace kstep {
namespace {

Vec2 point_of(const float* xy) { return {xy[0], xy[1]}; }
uint32_t code_of(Mark mark) { return mark & kHiddenCode; }
// The colour code or, of a blend, that of its first cluster.
uint32_t cluster_of(Mark mark, PointLook look) {
  static_assert(kBlendColours == kPaletteSize);
  return look == PointLook::blend && code_of(mark) > 0 ? (code_of(mark) - 1) % kBlendColours + 1
                                                       : code_of(mark);
}
bool differs(const Sprite& sprite, PointLook look) {
  return code_of(sprite.before) != 0 && cluster_of(sprite.before, look) != cluster_of(sprite.now, look);
}

Colour look_colour(const Sprite& sprite, PointLook look, const Theme& theme) {
  const uint32_t code = code_of(sprite.now);
  if (code == 0) return theme.unassigned;
  const float shade = static_cast<float>(sprite.now >> kShadeShift & 0xFF) / 255;
  switch (look) {
    case PointLook::changed:
      return differs(sprite, look) ? theme.cluster(code - 1) : theme.canvas.towards(theme.unassigned, 0.4F);
    case PointLook::shade_ramp: return theme.on_ramp(shade);
    case PointLook::code_ramp:
      return theme.on_ramp(static_cast<float>(code - 1) / (ColumnColours::kRampCodes - 1));
    case PointLook::classes: return theme.class_colour(code - 1);
    case PointLook::blend:
      return theme.cluster(code - 1).towards(theme.cluster((code - 1) / kBlendColours), shade);
    case PointLook::clusters: break;
  }
  return theme.unassigned.towards(theme.cluster(code - 1), shade);
}

Colour colour_of(const Sprite& sprite, const PointLayer& layer, const Theme& theme, bool roomy) {
  const Colour colour = look_colour(sprite, layer.look, theme);
  if (roomy) return colour;
  if (layer.dims_unchanged)
    return differs(sprite, layer.look) ? colour.towards(theme.text, 0.15F)
                                       : colour.towards(theme.canvas, 0.55F);
  return layer.ring_changed && differs(sprite, layer.look) ? colour.towards(theme.text, 0.52F) : colour;
}

// `rim` moves the edge outwards.
void add_marker(Drawing& drawing, Vec2 centre, uint32_t shape, double radius, double rim, Colour colour) {
  if (shape == 0) return drawing.ellipse(centre, {radius + rim, radius + rim}, 0, {colour});
  std::vector<Vec2> corners;
  if (shape == 4) {
    Vec2 arm[] = {{1.2 * radius + rim, -0.4 * radius - rim},
                  {1.2 * radius + rim, 0.4 * radius + rim},
                  {0.4 * radius + rim, 0.4 * radius + rim}};
    for (int turn = 0; turn < 4; ++turn) {
      for (Vec2& corner : arm) corners.push_back(centre + std::exchange(corner, Vec2{-corner.y, corner.x}));
    }
  } else {
    const int sides = shape == 1 || shape == 3 ? 4 : 3;
    const double reach = ((sides == 4 ? 0.89 : 0.75) * radius + rim) / std::cos(std::numbers::pi / sides);
    for (int i = 0; i < sides; ++i) {
      const double angle = 2 * std::numbers::pi *
                           (1.0 * i / sides + (shape == 1   ? 0.125
                                               : shape == 2 ? 0.75
                                                            : 0.25));
      corners.push_back(centre + Vec2{std::cos(angle), std::sin(angle)} * reach);
    }
  }
  drawing.path(corners, true, {colour});
}

void add_sprites(Drawing& drawing, const Scene& scene, const PointLayer& layer,
                 const std::vector<Sprite>& sprites) {
  const bool roomy = layer.radius_px > 2.8F * scene.scale;
  for (const bool changed : {false, true}) {
    for (const Sprite& sprite : sprites) {
      if (code_of(sprite.now) == kHiddenCode ||
          (layer.ring_changed && differs(sprite, layer.look)) != changed)
        continue;
      const Vec2 centre =
          layer.origin_px + Vec2{sprite.x * layer.px_per_bin.x, -sprite.y * layer.px_per_bin.y};
      const uint32_t shape =
          layer.shapes && code_of(sprite.now) > 0 ? (cluster_of(sprite.now, layer.look) - 1) % 6 : 0;
      if (changed && roomy) {
        add_marker(drawing, centre, shape, layer.radius_px, 2.16 * scene.scale, scene.theme->text);
        add_marker(drawing, centre, shape, layer.radius_px, 0.96 * scene.scale, scene.theme->canvas);
      }
      add_marker(drawing, centre, shape, layer.radius_px, 0,
                 colour_of(sprite, layer, *scene.theme, roomy)
                     .towards(scene.theme->canvas, layer.dimming)
                     .faded(layer.opacity));
    }
  }
}

void add_strokes(Drawing& drawing, const std::vector<Stroke>& strokes, std::optional<Colour> casing,
                 float scale) {
  for (const Stroke& stroke : strokes) {
    const std::array ends{point_of(stroke.start), point_of(stroke.end_to)};
    drawing.path(ends, false,
                 {{}, casing.value_or(stroke.colour), stroke.width + (casing ? 2.4F * scale : 0)});
  }
}

void add_ellipses(Drawing& drawing, const Scene& scene, bool casing) {
  for (const auto& [radius, width] : scene.ellipse_levels) {
    for (const Glyph& glyph : scene.glyphs) {
      const auto [xx, xy, yy] = glyph.to.covariance;
      if (xx + yy == 0 || glyph.hollow > 0) continue;
      const double spread = std::hypot((xx - yy) / 2, xy);
      const Vec2 radii{std::sqrt(std::max((xx + yy) / 2 + spread, 1e-4)),
                       std::sqrt(std::max((xx + yy) / 2 - spread, 1e-4))};
      drawing.ellipse(
          point_of(glyph.to.centre), radii * radius, std::atan2(2 * xy, xx - yy) / 2,
          {{},
           casing ? scene.theme->canvas.faded(0.8F) : glyph.colour.towards(scene.theme->text, 0.2F),
           (width + (casing ? 2.4F : 0)) * scene.scale});
    }
  }
}

// The triangles of a cell fan out from one corner. As one polygon they show no seams.
void add_cells(Drawing& drawing, const std::vector<FillVertex>& fills) {
  std::vector<Vec2> corners;
  for (size_t at = 0; at < fills.size(); at += 3) {
    if (corners.empty()) corners = {point_of(fills[at].position), point_of(fills[at + 1].position)};
    corners.push_back(point_of(fills[at + 2].position));
    const bool goes_on = at + 3 < fills.size() && fills[at + 3].colour == fills[at].colour &&
                         std::ranges::equal(fills[at + 3].position, fills[at].position);
    if (!goes_on) drawing.path(std::exchange(corners, {}), true, {fills[at].colour});
  }
}

}  // namespace

void add_scene(Drawing& drawing, const Scene& scene,
               const std::array<PointsDrawn, Scene::kPointLayers>& points) {
  const Theme& theme = *scene.theme;
  drawing.begin_clip(scene.camera.plot_px);
  add_cells(drawing, scene.fills);
  add_strokes(drawing, scene.grid, {}, scene.scale);
  for (size_t layer = 0; layer < points.size(); ++layer) {
    if (!points[layer].png.empty()) drawing.image(scene.camera.plot_px, points[layer].png);
    add_sprites(drawing, scene, *scene.point_layers()[layer], points[layer].sprites);
  }
  add_strokes(drawing, scene.borders, {}, scene.scale);
  for (const bool casing : {true, false}) add_ellipses(drawing, scene, casing);
  add_strokes(drawing, scene.trails, theme.canvas.faded(0.8F), scene.scale);
  add_strokes(drawing, scene.trails, {}, scene.scale);
  for (const Glyph& glyph : scene.glyphs) {
    const bool hollow = glyph.hollow > 0;
    for (const auto& [size, colour] : {std::pair{1.32F, theme.canvas},
                                       {1.14F, hollow ? glyph.colour : theme.text},
                                       {hollow ? 0.9F : 1.0F, hollow ? theme.canvas : glyph.colour}}) {
      drawing.ellipse(point_of(glyph.to.centre), Vec2{1, 1} * (size * scene.disc_radius_px), 0, {colour});
    }
  }
  drawing.end_clip();
}

}  // namespace kstep
