// All that a host needs: give it a current OpenGL context, pass on input, and draw when it asks.
#pragma once

#include "app/canvas/director.h"
#include "app/canvas/frame_log.h"
#include "app/canvas/gui.h"

namespace kstep {

class Pen;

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
  const Camera& camera() const { return camera_; }

 private:
  struct Layout {
    float scale = 1;
    Rect caption;
    Rect plot;
    Rect transport;
  };

  Layout lay_out(const Surface& surface) const;
  void draw_workspace(const Pen& pen, const Layout& layout, double now_s);
  void steer_camera(const Pen& pen) const;
  void save_screenshot();

  Workspace& workspace_;
  CanvasStyle style_;
  Stopwatch clock_;
  Renderer renderer_;
  Gui gui_;
  Motion motion_;
  FrameLog log_;
  Director director_;

  // Of the latest frame.
  Surface surface_;
  Camera camera_;
  uint64_t drawn_revision_ = 0;

  // The objective plot's corner is chosen once for each plane and size.
  Viewport corner_viewport_;
  int corner_ = 0;
};

}  // namespace kstep
