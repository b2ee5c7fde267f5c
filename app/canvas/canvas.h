// All that a host needs: give it a current OpenGL context, pass on input, and draw when it asks.
#pragma once

#include "app/canvas/frame/compositor.h"
#include "app/canvas/frame/frame_log.h"
#include "app/canvas/script_runner.h"

namespace kstep {

class Exporter;

// The context must be current for the constructor, the destructor and `draw`.
class Canvas {
 public:
  Canvas(Workspace& workspace, Script script, CanvasStyle style);
  ~Canvas();

  // Positions are in physical pixels from the top left.
  void move_pointer(Vec2 px) { compositor_.gui().move_pointer(px); }
  void set_button(bool down) { compositor_.gui().set_button(down); }
  void turn_wheel(float notches) { compositor_.gui().turn_wheel(notches); }

  // Never throws: a failure becomes the workspace's problem.
  void draw(const Surface& surface);

  // In how many seconds to draw again. Empty when idle: then draw only after input, or when the workspace
  // wakes.
  std::optional<double> next_frame_in() const;

  // Whether the latest frame showed the workspace as it is, with nothing moving and nothing still to come.
  bool at_rest() const;

  const ScriptRunner& script_runner() const { return script_runner_; }
  const Route& route() const { return compositor_.route(); }
  double frame_ms() const { return log_.work_ms(); }
  Size picture_size() const;  // of the latest frame, less its controls
  bool shows_controls() const { return compositor_.shows_controls(); }
  // Of the latest frame. The second pane is the rival's.
  const Scene& scene(size_t pane = 0) const { return compositor_.scenes().at(pane); }
  const Camera& camera(size_t pane = 0) const { return scene(pane).camera; }
  const OverlayOutput& overlay() const { return compositor_.output(); }
  // Where the overlay's button of this name is, if it is shown.
  std::optional<Rect> button(const std::string& id) const;

 private:
  void write_files(bool resting);

  Workspace& workspace_;
  CanvasStyle style_;
  Stopwatch clock_;
  Compositor compositor_;
  FrameLog log_;
  ScriptRunner script_runner_;
  std::unique_ptr<Exporter> exporter_;

  // Of the latest frame.
  Surface surface_;
  double now_s_ = 0;
};

}  // namespace kstep
