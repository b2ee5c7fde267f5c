// All that a host needs. The host gives it a current OpenGL context, passes on input, and runs this loop:
//
//   update();
//   the window can be seen ? draw(surface) : draw_unseen(surface);
//   wait for input, for the workspace's wake, or for next_frame_in() (next_update_in() while unseen)
#pragma once

#include "app/canvas/frame/compositor.h"
#include "app/canvas/frame/frame_log.h"
#include "app/canvas/script_runner.h"

namespace kstep {

class ExportTask;

// The context must be current for the constructor, the destructor, `update` and both ways of drawing.
// Updating and drawing never throw: a failure becomes the workspace's problem.
class Canvas {
 public:
  // It carries out the workspace's host commands for as long as it lives.
  Canvas(Workspace& workspace, Script script, CanvasStyle style);
  ~Canvas();
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;

  // Positions are in physical pixels from the top left.
  void move_pointer(Vec2 px) { compositor_.gui().move_pointer(px); }
  void set_button(bool down, Modifiers modifiers = {}) { compositor_.gui().set_button(down, modifiers); }
  void turn_wheel(float notches) { compositor_.gui().turn_wheel(notches); }

  // Moves the workspace and an export on. It needs no window.
  void update();
  // Draws a frame, carries out what the user did in it, and lets the script go on.
  void draw(const Surface& surface);
  // For a window that is minimised or hidden. A script waits for frames and may save them, so while one runs,
  // frames of this size are drawn offscreen.
  void draw_unseen(const Surface& surface);

  // In how many seconds to call `update` again, and in how many to draw again, which may be sooner. Empty
  // when idle.
  std::optional<double> next_update_in() const;
  std::optional<double> next_frame_in() const;

  // Whether the latest frame showed the workspace as it is, with nothing moving and nothing still to come.
  bool at_rest() const;

  const ScriptRunner& script_runner() const { return script_runner_; }
  ScriptRunner& script_runner() { return script_runner_; }
  const Route& route() const { return compositor_.route(); }
  double frame_ms() const { return log_.work_ms(); }
  Size picture_size() const;  // of the latest frame, less its controls
  bool shows_controls() const { return compositor_.shows_controls(); }
  // Of the latest frame.
  const Scene& scene(size_t pane = 0) const { return compositor_.scenes().at(pane); }
  const Camera& camera(size_t pane = 0) const { return scene(pane).camera; }
  const OverlayOutput& overlay() const { return compositor_.output(); }
  // Where the overlay's button of this name is, if it is shown.
  std::optional<Rect> button(const std::string& id) const;

 private:
  void apply(const cmd::Screenshot& screenshot);
  void apply(const cmd::Render& render);
  void apply(const cmd::Wait& wait) { script_runner_.wait(wait.seconds); }
  void apply(const cmd::PrintStats& command);
  void apply(const cmd::Quit& /*command*/) { script_runner_.quit(0, workspace_.command_source()); }

  void advance_export();
  bool script_needs_frames() const { return !script_runner_.finished() || screenshot_path_.has_value(); }

  Workspace& workspace_;
  CanvasStyle style_;
  Stopwatch clock_;
  Compositor compositor_;
  FrameLog log_;
  ScriptRunner script_runner_;
  std::optional<std::string> screenshot_path_;  // for the next frame that is complete
  // A command may come while the context is not current, so `update` puts the new export in place of the old.
  std::unique_ptr<ExportTask> next_exporter_;
  std::unique_ptr<ExportTask> exporter_;
  std::optional<RenderTarget> unseen_target_;

  double now_s_ = 0;  // of the latest update
  Surface surface_;   // of the latest frame
};

}  // namespace kstep
