// The overlay's fonts, and the lines that are shaped because those lack their characters.
#include "app/canvas/gui/fonts.h"

#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "app/canvas/gui/imgui_versions.h"
#include "app/canvas/text/shaped_line.h"
#include "app/render/offscreen.h"
#include "assets/embedded.h"

namespace kstep {
namespace {

// Latin-1, and the overlay's own punctuation, arrows and signs.
constexpr ImWchar kUsualRanges[] = {0x20,   0xFF,   0x2026, 0x2026, 0x2190, 0x2192,
                                    0x2212, 0x2212, 0x2264, 0x2265, 0};

struct Face {
  const char* name;
  float size_px;
};
constexpr Face kFaces[] = {{"fonts/text", 14},   {"fonts/text", 16},    {"fonts/text", 20},
                           {"fonts/strong", 21}, {"fonts/strong", 26},  {"fonts/strong", 20},
                           {"fonts/strong", 16}, {"fonts/numbers", 15}, {"fonts/strong", 15},
                           {"fonts/text", 13}};

constexpr char32_t kLastOfLatin1 = 0xFF;
constexpr char32_t kLastInImGui = 0xFFFC;  // its characters have 16 bits
constexpr float kWidestTexturePx = 16384;

}  // namespace

struct Fonts::CachedLine {
  ShapedLine shaped;
  std::map<std::array<uint8_t, 3>, Texture> textures;  // by their red, green and blue
};

Fonts::Fonts() = default;
Fonts::~Fonts() = default;

bool Fonts::update(float scale) {
  earlier_lines_ = std::exchange(lines_, {});
  if (scale == scale_ && !incomplete_) return false;
  earlier_lines_.clear();
  scale_ = scale;
  incomplete_ = false;
  std::vector<ImWchar> ranges;
  for (const uint16_t character : wanted_) ranges.insert(ranges.end(), {character, character});
  ranges.insert(ranges.end(), std::begin(kUsualRanges), std::end(kUsualRanges));

  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  imgui::empty(atlas);
  for (size_t i = 0; i < faces_.size(); ++i) {
    const std::string_view bytes = embedded(kFaces[i].name);
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = scale < 2 ? 2 : 1;
    config.RasterizerMultiply = 1.1F;
    faces_[i] = atlas.AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()),
                                           std::round(kFaces[i].size_px * scale), &config, ranges.data());
  }
  imgui::build(atlas);
  return true;
}

ImFont& Fonts::face(Font font, std::string_view text) {
  ImFont& chosen = *faces_[static_cast<size_t>(font)];
  while (!text.empty()) {
    const char32_t character = take_code_point(text);
    const bool can_be_added = character > kLastOfLatin1 && character <= kLastInImGui &&
                              !imgui::has_glyph(chosen, static_cast<ImWchar>(character)) &&
                              embedded_font_has(type_of(font), character);
    if (can_be_added && wanted_.insert(static_cast<uint16_t>(character)).second) incomplete_ = true;
  }
  return chosen;
}

// Dear ImGui gives a font's size from its ascent to its descent, and all others that of its em.
Drawing::Type Fonts::type_of(Font font) const {
  const std::string_view file = kFaces[static_cast<size_t>(font)].name;
  const bool is_monospaced = file == "fonts/numbers";
  const bool is_strong = file == "fonts/strong";
  return {is_monospaced, is_strong,
          imgui::size_of(*faces_[static_cast<size_t>(font)]) / (is_monospaced ? 1.32F : 1.21F)};
}

const ShapedLine* Fonts::shaped(Font font, std::string_view line) {
  for (std::string_view rest = line; !rest.empty();) {
    const bool is_ascii = static_cast<unsigned char>(rest[0]) < 0x80;
    const char32_t character = take_code_point(rest);
    if (is_ascii || character <= kLastOfLatin1) continue;
    if (character > kLastInImGui || !embedded_font_has(type_of(font), character))
      return &cached(font, line).shaped;
  }
  return nullptr;
}

Fonts::CachedLine& Fonts::cached(Font font, std::string_view line) {
  const std::pair key(font, std::string(line));
  lines_.insert(earlier_lines_.extract(key));
  std::unique_ptr<CachedLine>& entry = lines_[key];
  if (!entry) entry = std::make_unique<CachedLine>(CachedLine{ShapedLine(line, type_of(font))});
  return *entry;
}

// The margin is for letters that reach beyond the line, as those of many scripts do.
Fonts::LineTexture Fonts::texture_of_shaped(Font font, std::string_view line, Colour colour) {
  CachedLine& entry = cached(font, line);
  ImFont& own = *faces_[static_cast<size_t>(font)];
  const float margin = std::ceil(imgui::size_of(own) / 2);
  const float width =
      std::min(std::ceil(static_cast<float>(entry.shaped.width_px())), kWidestTexturePx - 2 * margin);
  const Rect area = Rect{0, 0, width, imgui::size_of(own)}.grown(margin);
  const std::array key{colour.r, colour.g, colour.b};
  if (!entry.textures.contains(key)) {
    entry.textures.try_emplace(
        key, entry.shaped.image(static_cast<int>(area.width()), static_cast<int>(area.height()),
                                {margin, margin + std::round(imgui::ascent_of(own))}, colour));
  }
  return {entry.textures.at(key).name(), area};
}

}  // namespace kstep
