// All that a host needs: give it a current OpenGL context, pass on input, and draw when it asks.
#pragma once

#include "app/canvas/director.h"
#include "app/canvas/frame_log.h"
#include "app/canvas/gui.h"
#include "app/canvas/steering.h"

namespace kstep {

struct CanvasStyle {
  // Type and strokes grow with the canvas, from their usual size at this height. 0 keeps them as they are.
  float design_height_px = 0;
  bool animated = true;
  std::vector<std::pair<std::string, std::string>> host_keys;  // for the list of keys: each with what it does
};

// The context must be current for the constructor, the destructor and `draw`.
class Canvas {
 public:
  Canvas(Workspace& workspace, Script script, CanvasStyle style);

  // Positions are in physical pixels from the top left.
  void move_pointer(Vec2 px) { gui_.move_pointer(px); }
  void set_button(bool down) { gui_.set_button(down); }
  void turn_wheel(float notches) { gui_.turn_wheel(notches); }

  // Never throws: a failure becomes the workspace's problem.
  void draw(const Surface& surface);

  // In how many seconds to draw again. Empty when idle: then draw only after input, or when the workspace
  // wakes.
  std::optional<double> next_frame_in() const;

  // Whether the latest frame showed the workspace as it is, with nothing moving and nothing still to come.
  bool at_rest() const;

  const Director& director() const { return director_; }
  const Route& route() const { return renderer_.route(); }
  double frame_ms() const { return log_.work_ms(); }
  // Of the latest frame. The second pane is the rival's.
  const Scene& scene(size_t pane = 0) const { return scenes_.at(pane); }
  const Camera& camera(size_t pane = 0) const { return scene(pane).camera; }
  // Where the overlay's button of this name is, if it is shown.
  std::optional<Rect> button(const std::string& id) const;

 private:
  struct Layout {
    float scale = 1;
    Rect caption;
    Rect plot;
    Rect transport;
  };

  Layout lay_out(const Surface& surface) const;
  // Returns the part of the plot that its cards have left for notices.
  Rect draw_workspace(const Pen& pen, const Layout& layout, double now_s);
  std::vector<Still> wanted_stills() const;
  void draw_pane(const Pen& pen, size_t pane, const Rect& plot, std::span<const Still> wanted, double now_s);
  bool moving() const;
  void save_screenshot();

  Workspace& workspace_;
  CanvasStyle style_;
  Stopwatch clock_;
  Renderer renderer_;
  Gui gui_;
  std::array<Motion, 2> motions_;
  Steering steering_;
  FrameLog log_;
  Director director_;

  // Of the latest frame.
  Surface surface_;
  std::vector<Scene> scenes_;
  OverlayOutput output_;
  double now_s_ = 0;
  uint64_t drawn_revision_ = 0;

  // The objective plot's corner is chosen once for each plane and size.
  Viewport corner_viewport_;
  int corner_ = 0;
};

}  // namespace kstep
