// Opens typefaces with FreeType, and finds the system's with Fontconfig.
#include "app/canvas/text/typefaces.h"

#include <map>

#include "app/canvas/text/shaped_line.h"
#include "assets/embedded.h"
#include "engine/base/errors.h"
#include "engine/base/owned.h"

namespace kstep {
namespace {

constexpr int kShapingSizePx = 1000;  // large, so that rounding does not move a glyph

// Cairo changes the size of the face that it is given, so it gets one of its own.
std::optional<Typeface> open_typeface(const FT_Open_Args& source, int index) {
  static FT_Library library = nullptr;
  if (library == nullptr && FT_Init_FreeType(&library) != 0) return std::nullopt;
  std::array<FT_Face, 2> faces{};
  for (FT_Face& face : faces) {
    if (FT_Open_Face(library, &source, index, &face) != 0) return std::nullopt;
  }
  // A font of coloured emoji may have pictures of one size in place of outlines.
  if (FT_Set_Pixel_Sizes(faces[0], 0, kShapingSizePx) != 0 && FT_Select_Size(faces[0], 0) != 0)
    return std::nullopt;
  return Typeface{faces[0], cairo_ft_font_face_create_for_ft_face(faces[1], FT_LOAD_NO_HINTING)};
}

const Typeface* find_system_typeface(char32_t character, bool strong) {
  const char* name = strong ? "sans-serif:bold:scalable=true" : "sans-serif:scalable=true";
  const Owned<FcPattern> pattern(FcNameParse(reinterpret_cast<const FcChar8*>(name)), FcPatternDestroy);
  const Owned<FcCharSet> wanted(FcCharSetCreate(), FcCharSetDestroy);
  FcCharSetAddChar(wanted.get(), character);
  FcPatternAddCharSet(pattern.get(), FC_CHARSET, wanted.get());
  FcConfigSubstitute(nullptr, pattern.get(), FcMatchPattern);
  FcDefaultSubstitute(pattern.get());
  FcResult result{};
  const Owned<FcPattern> match(FcFontMatch(nullptr, pattern.get(), &result), FcPatternDestroy);
  FcChar8* path = nullptr;
  int index = 0;
  if (!match || FcPatternGetString(match.get(), FC_FILE, 0, &path) != FcResultMatch) return nullptr;
  FcPatternGetInteger(match.get(), FC_INDEX, 0, &index);

  static std::map<std::pair<std::string, int>, std::optional<Typeface>> opened;
  const auto [entry, is_new] = opened.try_emplace({reinterpret_cast<const char*>(path), index});
  auto& [file, typeface] = *entry;
  if (is_new) {
    typeface =
        open_typeface({.flags = FT_OPEN_PATHNAME, .pathname = const_cast<char*>(file.first.c_str())}, index);
  }
  return typeface && typeface->has(character) ? &*typeface : nullptr;
}

}  // namespace

std::unique_lock<std::mutex> lock_typefaces() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

const Typeface& embedded_typeface(const Drawing::Type& type) {
  static std::map<std::string_view, Typeface> opened;
  const std::string_view name = font_file_of(type);
  if (const auto found = opened.find(name); found != opened.end()) return found->second;
  const std::string_view bytes = embedded(name);
  const std::optional<Typeface> typeface =
      open_typeface({.flags = FT_OPEN_MEMORY,
                     .memory_base = reinterpret_cast<const FT_Byte*>(bytes.data()),
                     .memory_size = static_cast<FT_Long>(bytes.size())},
                    0);
  if (!typeface) throw MachineError("FreeType cannot read kstep's own fonts. Build kstep again.");
  return opened[name] = *typeface;
}

const Typeface* system_typeface(char32_t character, bool strong) {
  static std::map<std::pair<char32_t, bool>, const Typeface*> known;
  const auto [entry, is_new] = known.try_emplace({character, strong});
  if (is_new) entry->second = find_system_typeface(character, strong);
  return entry->second;
}

}  // namespace kstep
