// A lasso or a box, from the press of the button to its release.
#pragma once

#include "app/commands/command.h"
#include "app/scene/scene.h"

namespace kstep {

class Pen;

class RegionGesture {
 public:
  RegionGesture(bool is_box, cmd::Combine combine, Vec2 pressed_px)
      : is_box_(is_box), combine_(combine), path_px_{pressed_px} {}

  void extend(Vec2 px);
  void draw(const Pen& pen, const Rect& plot) const;
  // Empty if it encloses nothing.
  std::optional<Command> command(const Camera& camera, const Plane& plane) const;

 private:
  std::vector<Vec2> corners_px() const;

  bool is_box_;
  cmd::Combine combine_;
  std::vector<Vec2> path_px_;
};

}  // namespace kstep
