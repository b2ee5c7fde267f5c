// The overlay's fonts. Dear ImGui draws the characters of the embedded ones. It can neither reorder nor join
// letters, so a line with any other character is shaped as a whole, and drawn from a texture of its own.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string_view>

#include "app/scene/drawing/drawing.h"

struct ImFont;

namespace kstep {

class ShapedLine;

// `title` is the largest and `script` the smallest, for subscripts and the ticks of charts. `number` is
// monospaced, and `tag` is bold.
enum class Font { small, body, prose, headline, title, prose_strong, body_strong, number, tag, script };

// Belongs to the current Dear ImGui context, and to its OpenGL context.
class Fonts {
 public:
  // A shaped line's texture, and where it lies when the line's top left corner is at the origin.
  struct LineTexture {
    uint32_t name = 0;
    Rect area;
  };

  Fonts();
  ~Fonts();
  Fonts(const Fonts&) = delete;
  Fonts& operator=(const Fonts&) = delete;

  // Call between frames. Returns whether it had to fill the context's atlas again.
  bool update(float scale);

  // The face in which to draw `text`. Characters that it lacks show as question marks until the next
  // `update`.
  ImFont& face(Font font, std::string_view text);
  bool incomplete() const { return incomplete_; }
  Drawing::Type type_of(Font font) const;

  // Null if Dear ImGui can draw the line. This and the texture are valid until the next `update`.
  const ShapedLine* shaped(Font font, std::string_view line);
  LineTexture texture_of_shaped(Font font, std::string_view line, Colour colour);

 private:
  struct CachedLine;
  using CachedLines = std::map<std::pair<Font, std::string>, std::unique_ptr<CachedLine>>;

  CachedLine& cached(Font font, std::string_view line);

  std::array<ImFont*, 10> faces_{};
  float scale_ = 0;
  std::set<uint16_t> wanted_;  // beyond those that are always loaded
  bool incomplete_ = false;
  CachedLines lines_;          // of this frame
  CachedLines earlier_lines_;  // those of the previous frame that this one has not yet asked for
};

}  // namespace kstep
