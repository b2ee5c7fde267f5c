// The overlay's fonts: the embedded ones, and the system's for characters that those lack.
#include "app/canvas/gui/fonts.h"

#include <fontconfig/fontconfig.h>
#include <imgui.h>
#include <imgui_internal.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "app/canvas/gui/imgui_versions.h"
#include "assets/embedded.h"
#include "engine/base/owned.h"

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

using FontFile = std::pair<std::string, int>;  // a path, and the font's place in a collection

// The installed fonts that have these characters, each with those that it is to supply, as ranges that end in
// 0.
std::map<FontFile, std::vector<ImWchar>> system_fonts_for(const std::set<uint16_t>& characters) {
  std::map<FontFile, std::vector<ImWchar>> found;
  if (characters.empty()) return found;
  const Owned<FcPattern> pattern(FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif")),
                                 FcPatternDestroy);
  FcConfigSubstitute(nullptr, pattern.get(), FcMatchPattern);
  FcDefaultSubstitute(pattern.get());
  FcResult result{};
  const Owned<FcFontSet> fonts(FcFontSort(nullptr, pattern.get(), FcTrue, nullptr, &result),
                               FcFontSetDestroy);
  for (const uint16_t character : characters) {
    for (int i = 0; fonts && i < fonts->nfont; ++i) {
      FcCharSet* covered = nullptr;
      FcChar8* path = nullptr;
      int index = 0;
      FcPatternGetCharSet(fonts->fonts[i], FC_CHARSET, 0, &covered);
      FcPatternGetString(fonts->fonts[i], FC_FILE, 0, &path);
      FcPatternGetInteger(fonts->fonts[i], FC_INDEX, 0, &index);
      if (covered == nullptr || path == nullptr || FcCharSetHasChar(covered, character) == FcFalse) continue;
      const std::string file = reinterpret_cast<const char*>(path);
      FcBool coloured = FcFalse;
      FcPatternGetBool(fonts->fonts[i], FC_COLOR, 0, &coloured);
      // The rasteriser reads plain outlines only.
      if (coloured == FcTrue || !(file.ends_with(".ttf") || file.ends_with(".ttc") || file.ends_with(".otf")))
        continue;
      std::vector<ImWchar>& ranges = found[{file, index & 0xFFFF}];
      ranges.insert(ranges.end(), {character, character});
      break;
    }
  }
  for (auto& [file, ranges] : found) ranges.push_back(0);
  return found;
}

}  // namespace

bool Fonts::update(float scale) {
  if (scale == scale_ && !incomplete_) return false;
  scale_ = scale;
  incomplete_ = false;
  std::vector<ImWchar> own_ranges;
  for (const uint16_t character : wanted_) own_ranges.insert(own_ranges.end(), {character, character});
  own_ranges.insert(own_ranges.end(), std::begin(kUsualRanges), std::end(kUsualRanges));

  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  // If the rasteriser cannot read one of the system's fonts, do without them all.
  for (const auto& borrowed : {system_fonts_for(wanted_), system_fonts_for({})}) {
    imgui::empty(atlas);
    for (size_t i = 0; i < faces_.size(); ++i) {
      const std::string_view bytes = embedded(kFaces[i].name);
      const float size_px = std::round(kFaces[i].size_px * scale);
      ImFontConfig config;
      config.FontDataOwnedByAtlas = false;
      config.OversampleH = scale < 2 ? 2 : 1;
      config.RasterizerMultiply = 1.1F;
      faces_[i] = atlas.AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()),
                                             size_px, &config, own_ranges.data());
      if (static_cast<Font>(i) == Font::number) continue;  // it never shows users' text
      config.FontDataOwnedByAtlas = true;
      config.MergeMode = true;
      for (const auto& [file, ranges] : borrowed) {
        config.FontNo = file.second;
        atlas.AddFontFromFileTTF(file.first.c_str(), size_px, &config, ranges.data());
      }
    }
    if (imgui::build(atlas)) break;
  }
  return true;
}

ImFont& Fonts::face(Font font, std::string_view text) {
  ImFont& chosen = *faces_[static_cast<size_t>(font)];
  for (const char* at = text.data(); at < text.data() + text.size();) {
    unsigned int character = 0;
    at += std::max(1, ImTextCharFromUtf8(&character, at, text.data() + text.size()));
    const bool lacking =
        character > 0xFF && character < 0xFFFD && !imgui::has_glyph(chosen, static_cast<ImWchar>(character));
    if (lacking && wanted_.insert(static_cast<uint16_t>(character)).second) incomplete_ = true;
  }
  return chosen;
}

}  // namespace kstep
