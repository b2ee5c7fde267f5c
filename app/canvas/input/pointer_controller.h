// Turns what the pointer does in the plot into commands: pan, zoom, select, drag, add, paint, and ask about a
// point.
#pragma once

#include "app/canvas/gui/gui.h"
#include "app/canvas/input/region_gesture.h"
#include "app/workspace/workspace.h"

namespace kstep {

class Pen;

class PointerController {
 public:
  // Once a frame, after everything that lies over the plot. There is a scene for each pane.
  void update(const Pen& pen, const Gui& gui, std::span<const Scene> scenes, const Workspace& workspace,
              double now_s);

  // When the pointer will have rested long enough to ask about the point under it.
  std::optional<double> due_s() const { return due_s_; }

 private:
  // From the press of the button to its release.
  struct Gesture {
    Camera camera;
    std::shared_ptr<const Plane> plane;
    Vec2 pressed_px;
    std::optional<DragHandle> handle;
    bool brushes = false;
    bool moved = false;
    bool finished = false;  // it has had its effect, or was called off
    std::optional<cmd::Drag> draft;
    std::optional<RegionGesture> region;
  };

  // A stroke is shown as it is made, and becomes one command when it ends.
  void brush(const Pen& pen, const Scene& scene, const Workspace& workspace, Vec2 px, bool hovered);

  void press(const Pen& pen, const Scene& scene, bool is_open, const Workspace& workspace, Vec2 px,
             Modifiers modifiers);
  void drag(const Pen& pen, const Workspace& workspace, Vec2 px);
  void release(const Pen& pen, const Workspace& workspace);
  void hover_at_rest(const Pen& pen, const Scene* scene, size_t pane, const Workspace& workspace, Vec2 px,
                     double now_s);

  std::optional<Gesture> gesture_;
  std::vector<Vec2> stroke_px_;
  uint64_t sprayed_ = 0;
  Vec2 resting_px_;
  std::optional<double> due_s_;
};

}  // namespace kstep
