// Shapes a line of text with Raqm, and draws it with Cairo.
#include "app/canvas/text/shaped_line.h"

#include <hb.h>
#include <raqm.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/canvas/text/typefaces.h"
#include "engine/base/owned.h"

namespace kstep {
namespace {

// An accent, a joiner or a variation selector belongs to the character before it.
bool is_attached(char32_t character) {
  const hb_unicode_general_category_t category =
      hb_unicode_general_category(hb_unicode_funcs_get_default(), character);
  return category == HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK ||
         category == HB_UNICODE_GENERAL_CATEGORY_FORMAT;
}

// Letters can be joined only within one typeface, so that of the previous character is kept where it serves.
const Typeface& typeface_for(char32_t character, const Drawing::Type& type, const Typeface& previous) {
  const Typeface& own = embedded_typeface(type);
  if (is_attached(character) && (&previous != &own || own.has(character))) return previous;
  if (own.has(character)) return own;
  if (previous.has(character)) return previous;
  const Typeface* borrowed = system_typeface(character, type.strong);
  return borrowed != nullptr ? *borrowed : own;
}

std::string utf8_of(std::span<const uint32_t> characters) {
  std::string text;
  for (const uint32_t character : characters) {
    FcChar8 bytes[FC_UTF8_MAX_LEN];
    text.append(bytes, bytes + FcUcs4ToUtf8(character, bytes));
  }
  return text;
}

// The glyphs from left to right. They belong to `raqm`.
std::span<const raqm_glyph_t> shape(raqm_t* raqm, std::span<const uint32_t> characters,
                                    std::span<const Typeface* const> typefaces) {
  raqm_set_text(raqm, characters.data(), characters.size());
  for (size_t i = 0; i < typefaces.size(); ++i)
    raqm_set_freetype_face_range(raqm, typefaces[i]->for_shaping, i, 1);
  raqm_set_freetype_load_flags(raqm, FT_LOAD_NO_HINTING | FT_LOAD_COLOR);
  // Dear ImGui has none of these, and a line must be as wide in a PDF as it was when it was laid out.
  for (const char* feature : {"-kern", "-liga", "-calt"}) raqm_add_font_feature(raqm, feature, -1);
  size_t count = 0;
  const raqm_glyph_t* first = raqm_layout(raqm) ? raqm_get_glyphs(raqm, &count) : nullptr;
  return {first, count};
}

// Cairo's pixels are words of alpha, red, green and blue, with the colours multiplied by the alpha.
Colour colour_of(uint32_t pixel) {
  const uint32_t alpha = pixel >> 24;
  const auto channel = [&](int shift) {
    return static_cast<uint8_t>((pixel >> shift & 0xFF) * 255 / std::max(alpha, 1U));
  };
  return {channel(16), channel(8), channel(0), static_cast<uint8_t>(alpha)};
}

}  // namespace

char32_t take_code_point(std::string_view& utf8) {
  FcChar32 code = 0;
  const int length =
      FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(utf8.data()), &code, static_cast<int>(utf8.size()));
  utf8.remove_prefix(static_cast<size_t>(std::max(length, 1)));
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  const bool is_noncharacter = (code >= 0xFDD0 && code < 0xFDF0) || (code & 0xFFFE) == 0xFFFE;
  return length < 1 || code < ' ' || code > 0x10FFFF || is_surrogate || is_noncharacter ? 0xFFFD : code;
}

bool embedded_font_has(const Drawing::Type& type, char32_t character) {
  const auto lock = lock_typefaces();
  return embedded_typeface(type).has(character);
}

ShapedLine::ShapedLine(std::string_view utf8, const Drawing::Type& type) : type_(type) {
  if (utf8.empty()) return;
  const auto lock = lock_typefaces();
  std::vector<uint32_t> characters;
  std::vector<const Typeface*> typefaces;
  std::vector<size_t> end_bytes;
  for (std::string_view rest = utf8; !rest.empty();) {
    characters.push_back(take_code_point(rest));
    const Typeface& previous = typefaces.empty() ? embedded_typeface(type) : *typefaces.back();
    typefaces.push_back(&typeface_for(characters.back(), type, previous));
    end_bytes.push_back(utf8.size() - rest.size());
  }
  const Owned<raqm_t> raqm(raqm_create(), raqm_destroy);
  const std::span<const raqm_glyph_t> glyphs = shape(raqm.get(), characters, typefaces);

  // A glyph names the first character of its cluster, which ends where the next in the text begins.
  std::set<size_t> starts{characters.size()};
  for (const raqm_glyph_t& glyph : glyphs) starts.insert(glyph.cluster);
  for (const raqm_glyph_t& glyph : glyphs) {
    const size_t end = *starts.upper_bound(glyph.cluster);
    if (clusters_.empty() || clusters_.back().end_byte != end_bytes[end - 1]) {
      clusters_.push_back({.typeface = typefaces[glyph.cluster],
                           .end_byte = end_bytes[end - 1],
                           .text = utf8_of(std::span(characters).first(end).subspan(glyph.cluster))});
    }
    const double px_per_unit = type.size_px / (64.0 * glyph.ftface->size->metrics.y_ppem);
    Cluster& cluster = clusters_.back();
    cluster.glyphs.emplace_back(
        glyph.index, Vec2{width_px_ + glyph.x_offset * px_per_unit, -glyph.y_offset * px_per_unit});
    cluster.width_px += glyph.x_advance * px_per_unit;
    width_px_ += glyph.x_advance * px_per_unit;
  }
}

size_t ShapedLine::bytes_within(double most_px) const {
  std::map<size_t, double> widths_px;  // in the order of the text
  for (const Cluster& cluster : clusters_) widths_px[cluster.end_byte] += cluster.width_px;
  size_t bytes = 0;
  for (const auto& [end_byte, width] : widths_px) {
    most_px -= width;
    if (most_px < -1e-3) break;
    bytes = end_byte;
  }
  return bytes;
}

// Each cluster is given with its text, so that a PDF's words can be selected and searched.
void ShapedLine::draw(cairo_t* cairo) const {
  const double size = type_.size_px;
  const cairo_matrix_t font_matrix{size, 0, type_.italic ? -Drawing::kSlant * size : 0, size, 0, 0};
  cairo_set_font_matrix(cairo, &font_matrix);
  for (const Cluster& cluster : clusters_) {
    std::vector<cairo_glyph_t> glyphs;
    glyphs.reserve(cluster.glyphs.size());
    for (const auto& [number, origin] : cluster.glyphs) glyphs.push_back({number, origin.x, origin.y});
    const cairo_text_cluster_t whole{static_cast<int>(cluster.text.size()), static_cast<int>(glyphs.size())};
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): Cairo has no name for the lack of flags
    const cairo_text_cluster_flags_t no_flags{};
    cairo_set_font_face(cairo, cluster.typeface->for_drawing);
    cairo_show_text_glyphs(cairo, cluster.text.data(), whole.num_bytes, glyphs.data(), whole.num_glyphs,
                           &whole, 1, no_flags);
  }
}

Image ShapedLine::image(int width, int height, Vec2 baseline_px, Colour colour) const {
  std::vector<uint32_t> pixels(static_cast<size_t>(width) * height);
  const Owned<cairo_surface_t> surface(
      cairo_image_surface_create_for_data(reinterpret_cast<unsigned char*>(pixels.data()),
                                          CAIRO_FORMAT_ARGB32, width, height, 4 * width),
      cairo_surface_destroy);
  const Owned<cairo_t> cairo(cairo_create(surface.get()), cairo_destroy);
  cairo_translate(cairo.get(), baseline_px.x, baseline_px.y);
  cairo_set_source_rgb(cairo.get(), colour.r / 255.0, colour.g / 255.0, colour.b / 255.0);
  draw(cairo.get());
  cairo_surface_flush(surface.get());
  Image drawn{width, height, std::vector<Colour>(pixels.size())};
  std::ranges::transform(pixels, drawn.pixels.begin(), colour_of);
  return drawn;
}

}  // namespace kstep
