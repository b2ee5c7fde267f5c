// The embedded typefaces, and those of the system that have the characters which these lack.
#pragma once

#include <cairo-ft.h>

#include <mutex>

#include "app/scene/drawing/drawing.h"

namespace kstep {

// Cairo may use a face until the program ends, so each is opened once and never closed.
struct Typeface {
  FT_Face for_shaping = nullptr;
  cairo_font_face_t* for_drawing = nullptr;

  bool has(char32_t character) const { return FT_Get_Char_Index(for_shaping, character) != 0; }
};

// FreeType's faces are for one thread at a time. Hold this while calling the functions below, and while using
// `for_shaping`.
std::unique_lock<std::mutex> lock_typefaces();

const Typeface& embedded_typeface(const Drawing::Type& type);
// Null if no installed font that can be read has the character.
const Typeface* system_typeface(char32_t character, bool strong);

}  // namespace kstep
