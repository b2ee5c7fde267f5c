// All that differs between the versions of Dear ImGui. From 1.92 on, a font has no one size, and its glyphs
// are drawn into the atlas as they are needed.
#pragma once

#include <imgui.h>
#include <imgui_impl_opengl3.h>

#include <cstdint>

namespace kstep::imgui {

#if IMGUI_VERSION_NUM >= 19200

inline float size_of(ImFont& font) { return font.LegacySize; }
inline float ascent_of(ImFont& font) { return font.GetFontBaked(font.LegacySize)->Ascent; }
inline bool has_glyph(ImFont& font, ImWchar character) { return font.IsGlyphInFont(character); }
inline const char* wrap(ImFont& font, const char* begin, const char* end, float width) {
  return font.CalcWordWrapPosition(font.LegacySize, begin, end, width);
}
inline ImTextureID texture_id(uint32_t texture) { return texture; }

inline uint32_t texture_of(const ImFontAtlas& atlas) {
  return static_cast<uint32_t>(atlas.TexRef.GetTexID());
}
inline void configure(ImGuiIO& io) {
  io.ConfigDebugHighlightIdConflicts = false;  // a link's id is its word, which may well appear twice
}
inline void empty(ImFontAtlas& atlas) { atlas.ClearFonts(); }
inline void build(ImFontAtlas& /*atlas*/) {}
inline void upload_fonts() {}

#else

inline float size_of(ImFont& font) { return font.FontSize; }
inline float ascent_of(ImFont& font) { return font.Ascent; }
inline bool has_glyph(ImFont& font, ImWchar character) {
  return font.FindGlyphNoFallback(character) != nullptr;
}
inline const char* wrap(ImFont& font, const char* begin, const char* end, float width) {
  return font.CalcWordWrapPositionA(1, begin, end, width);
}
// NOLINTNEXTLINE(google-readability-casting): it is a pointer in some of these versions and an integer in
// others
inline ImTextureID texture_id(uint32_t texture) { return (ImTextureID)uintptr_t{texture}; }

// NOLINTNEXTLINE(google-readability-casting): the same
inline uint32_t texture_of(const ImFontAtlas& atlas) { return (uintptr_t)atlas.TexID; }
inline void configure(ImGuiIO& /*io*/) {}
inline void empty(ImFontAtlas& atlas) { atlas.Clear(); }
inline void build(ImFontAtlas& atlas) { atlas.Build(); }

// Only the font's texture is made anew. If the vertex buffers were too, version 1.86 would assume that they
// still had their old size.
inline void upload_fonts() {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
}

#endif

}  // namespace kstep::imgui
