// Draws one frame of a workspace, scenes and overlay, at whatever time it is told. Windows and exports share
// it, which is why an export matches the screen.
#pragma once

#include "app/canvas/frame/image_panes.h"
#include "app/canvas/frame/layout.h"
#include "app/canvas/gui/gui.h"
#include "app/canvas/input/pointer_controller.h"
#include "app/render/offscreen.h"

namespace kstep {

// The OpenGL context must be current for the constructor, the destructor and `draw`.
class Compositor {
 public:
  Compositor(Workspace& workspace, CanvasStyle style) : workspace_(workspace), style_(std::move(style)) {}

  // It does not update the workspace. With `drawing` it also writes the frame as vectors, which overwrites
  // the surface. What the user did is in the output, and not yet carried out.
  void draw(const Surface& surface, double now_s, Drawing* drawing = nullptr);

  // Whether the latest frame showed the workspace as it is, with all its pictures and all its characters.
  bool is_current() const;
  bool is_stale() const { return drawn_revision_ != workspace_.revision() || gui_.needs_frame(); }
  bool moving() const;
  bool awaits_hover() const { return pointer_.due_s().has_value(); }
  // When something will change by itself: a pointer that has come to rest, controls that hide, a notice that
  // goes.
  std::optional<double> due_s() const;

  void set_cell(const GridCell& cell) { style_.cell = cell; }

  Gui& gui() { return gui_; }
  const Route& route() const { return renderer_.route(); }
  float scale() const { return scale_; }
  bool shows_controls() const { return shows_controls_; }
  const Layout& layout() const { return layout_; }
  const std::vector<Scene>& scenes() const { return scenes_; }
  const OverlayOutput& output() const { return output_; }

 private:
  // Draws a figure's title and the messages, and returns the room that the panes must leave.
  Margins draw_header(const Pen& pen);
  void draw_chart_alone(const Pen& pen, const Rect& area);
  void draw_workspace(const Pen& pen, const Layout& layout);
  void draw_around_panel(const Pen& pen, const Rect& caption);
  void draw_caption(const Pen& pen, const Rect& area, bool with_tools);
  std::vector<RenderedStep> wanted_steps() const;
  AsyncRasterizer::Pace pace_of_pictures() const;
  void draw_pane(const Pen& pen, size_t pane, const Rect& plot, std::span<const RenderedStep> wanted,
                 AsyncRasterizer::Pace pace);
  const Run& run_in(size_t pane) const;
  bool is_in_run(size_t pane) const;
  bool plots_objective(size_t pane) const;
  void draw_bottom_row(const Pen& pen, const Layout& layout);
  void draw_modal_layer(const Pen& pen, const Layout& layout);

  Workspace& workspace_;
  CanvasStyle style_;
  Renderer renderer_;
  Gui gui_;
  std::vector<Animation> animations_;  // one for each pane
  ImagePanes images_;
  PointerController pointer_;
  size_t menu_title_ = 0;
  std::deque<Texture> thumbnails_;  // of the gallery, once it has been shown

  // Of the latest frame.
  Surface surface_;
  Theme theme_;  // the pen's
  double now_s_ = 0;
  float scale_ = 1;
  Layout layout_;
  std::vector<Scene> scenes_;  // none while a chart takes the place of the plot
  size_t asked_panes_ = 0;     // whose pictures it asked for
  OverlayOutput output_;
  uint64_t drawn_revision_ = 0;
  bool shows_controls_ = true;
  bool has_messages_ = false;
  double controls_until_s_ = 0;
  std::string notice_;
  double notice_until_s_ = 0;
};

}  // namespace kstep
