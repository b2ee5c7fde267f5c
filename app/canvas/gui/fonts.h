// The overlay's fonts: the embedded ones, and the system's for characters that those lack.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string_view>

struct ImFont;

namespace kstep {

// `title` is the largest and `script` the smallest, for subscripts and the ticks of charts. `number` is
// monospaced, and `tag` is bold.
enum class Font { small, body, prose, headline, title, prose_strong, body_strong, number, tag, script };

// Belongs to the current Dear ImGui context.
class Fonts {
 public:
  // Call between frames. Returns whether it had to fill the context's atlas again.
  bool update(float scale);

  // The face in which to draw `text`. Characters that it lacks show as question marks until the next
  // `update`.
  ImFont& face(Font font, std::string_view text);
  static bool is_monospaced(Font font) { return font == Font::number; }
  static bool is_strong(Font font) {
    return font >= Font::headline && font != Font::number && font != Font::script;
  }
  bool incomplete() const { return incomplete_; }

 private:
  std::array<ImFont*, 10> faces_{};
  float scale_ = 0;
  std::set<uint16_t> wanted_;  // beyond those that are always loaded
  bool incomplete_ = false;
};

}  // namespace kstep
