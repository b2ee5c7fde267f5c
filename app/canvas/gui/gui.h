// Dear ImGui's context and input. The only file that depends on its version's input interface.
#pragma once

#include <deque>
#include <map>

#include "app/canvas/gui/fonts.h"
#include "app/commands/command.h"
#include "app/render/renderer.h"

struct ImGuiContext;

namespace kstep {

// What one frame of the overlay gives back.
struct OverlayOutput {
  std::vector<Command> commands;
  std::map<std::string, Rect> buttons;
  std::vector<Rect> panels;  // drawn so far, so that later ones can avoid them
  // For checking a layout: each line of text with its box, and whether any had to be cut or found no room.
  std::vector<std::pair<std::string, Rect>> lines;
  bool cramped = false;
  bool inert = false;  // see Pen::set_inert
};

// The keys that are held when the button is pressed.
struct Modifiers {
  bool shift = false;
  bool control = false;
};

// The OpenGL context must be current for the constructor, the destructor, `begin_frame` and `end_frame`.
class Gui {
 public:
  Gui();
  ~Gui();
  Gui(const Gui&) = delete;
  Gui& operator=(const Gui&) = delete;

  void move_pointer(Vec2 px);
  void set_button(bool down, Modifiers modifiers);
  void turn_wheel(float notches) { wheel_ += notches; }
  // Whether input or a new character still waits to take effect.
  bool needs_frame() const { return !events_.empty() || frames_owed_ > 0 || fonts.incomplete(); }

  bool had_pointer_input() const { return had_pointer_input_; }  // in this frame
  Modifiers modifiers() const { return modifiers_; }
  // The places that the pointer has passed through since the last frame, its present one included.
  const std::vector<Vec2>& pointer_path() const { return path_px_; }

  // Between these two calls, one borderless Dear ImGui window covers the canvas.
  void begin_frame(const Surface& surface, float scale, double now_s);
  void end_frame();

  Fonts fonts;

 private:
  struct Pointer {
    Vec2 px{-1e9, -1e9};
    bool down = false;
    Modifiers modifiers;
  };

  ImGuiContext* context_;
  double last_frame_s_ = 0;
  Pointer pointer_;             // as last reported
  std::deque<Pointer> events_;  // one for each frame, so that a quick click is not lost
  Modifiers modifiers_;
  std::vector<Vec2> path_px_;
  float wheel_ = 0;
  int frames_owed_ = 0;  // the effect of an input may show only in the frame after it
  bool had_pointer_input_ = false;
};

}  // namespace kstep
