// A line of text in any script, as glyphs in their places. Raqm orders them by Unicode's bidirectional
// algorithm, and joins them. The line's direction is that of its first letter.
#pragma once

#include "app/render/image.h"
#include "app/scene/drawing/drawing.h"

using cairo_t = struct _cairo;  // NOLINT(bugprone-reserved-identifier): Cairo's own name

namespace kstep {

struct Typeface;

// The name of the embedded file that has this face.
inline const char* font_file_of(const Drawing::Type& type) {
  return type.monospaced ? "fonts/numbers" : type.strong ? "fonts/strong" : "fonts/text";
}

// Takes the first character off a text. A control, or bytes that are no character, become U+FFFD.
char32_t take_code_point(std::string_view& utf8);
bool embedded_font_has(const Drawing::Type& type, char32_t character);

// Any thread may make and use one.
class ShapedLine {
 public:
  ShapedLine(std::string_view utf8, const Drawing::Type& type);

  double width_px() const { return width_px_; }
  // How many bytes from the start of the text fit into this width, in whole characters.
  size_t bytes_within(double most_px) const;

  // Draws it in Cairo's present colour, with the left end of its baseline at the origin.
  void draw(cairo_t* cairo) const;
  // Draws it on a transparent image. Coloured emoji keep their own colours.
  Image image(int width, int height, Vec2 baseline_px, Colour colour) const;

 private:
  // Characters that cannot be parted, such as a letter and its accents, and their glyphs.
  struct Cluster {
    const Typeface* typeface = nullptr;
    size_t end_byte = 0;  // in the text that was given
    std::string text;
    double width_px = 0;
    std::vector<std::pair<uint32_t, Vec2>> glyphs;  // the number of each in the typeface, and its origin
  };

  Drawing::Type type_;
  std::vector<Cluster> clusters_;  // from left to right
  double width_px_ = 0;
};

}  // namespace kstep
