// Dear ImGui's context, fonts and input. The only file that depends on its version's input interface.
#pragma once

#include <array>
#include <deque>

#include "app/render/renderer.h"

struct ImFont;
struct ImGuiContext;

namespace kstep {

enum class Font { small, body, headline, number, tag };

// The OpenGL context must be current for the constructor, the destructor, `begin_frame` and `end_frame`.
class Gui {
 public:
  Gui();
  ~Gui();
  Gui(const Gui&) = delete;
  Gui& operator=(const Gui&) = delete;

  void move_pointer(Vec2 px);
  void set_button(bool down);
  void turn_wheel(float notches) { wheel_ += notches; }
  // Whether input still waits to take effect, and so another frame is needed.
  bool has_input() const { return !events_.empty() || frames_owed_ > 0; }

  // Between the two, one borderless window covers the canvas.
  void begin_frame(const Surface& surface, float scale, double now_s);
  void end_frame();

  ImFont* font(Font font) const { return fonts_[static_cast<size_t>(font)]; }

 private:
  struct Pointer {
    Vec2 px{-1e9, -1e9};
    bool down = false;
  };

  void load_fonts(float scale);

  ImGuiContext* context_;
  std::array<ImFont*, 5> fonts_{};
  float font_scale_ = 0;
  double last_frame_s_ = 0;
  Pointer pointer_;             // as last reported
  std::deque<Pointer> events_;  // one for each frame, so that a quick click is not lost
  float wheel_ = 0;
  int frames_owed_ = 0;
};

}  // namespace kstep
