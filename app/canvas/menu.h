// The menu of a canvas that stands alone: every action, for the mouse.
#pragma once

#include "app/scene/camera.h"

namespace kstep {

class Pen;
class Workspace;

class Menu {
 public:
  // At the right end of the row. Returns where it begins.
  float draw_button(const Pen& pen, const Rect& row);
  // Above that row, if it is open. It comes last in a frame, and takes all input.
  void draw(const Pen& pen, const Rect& whole, const Rect& row, const Workspace& workspace);

  bool is_open() const { return open_; }

 private:
  bool open_ = false;
  size_t shown_ = 0;
};

}  // namespace kstep
