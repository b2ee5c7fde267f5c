// One plot on the canvas: which run it shows, in which projection, and through which camera.
#pragma once

#include <array>
#include <memory>

#include "engine/data/plane.h"

namespace kstep {

// A pane names its run by role, so that it follows when the user switches runs or an edit forks one.
enum class RunRole { open, compared };

enum class Aspect { automatic, equal, stretch };
inline const std::vector<std::string> kAspectNames = {"auto", "equal", "stretch"};

// Float32 points have nothing more to show beyond these.
constexpr double kLeastZoom = 1e-16;
constexpr double kMostZoom = 1e5;

// Relative to the view that fits the data, so that it does not depend on the size of any window.
struct PaneCamera {
  std::array<double, 2> offset{};  // of the middle, in the plane's coordinates
  double zoom = 1;
  Aspect aspect = Aspect::automatic;
};

// Panes that point to the same Plane are linked: a change of the camera or the projection applies to them
// all.
struct Pane {
  std::shared_ptr<const Plane> plane;  // null until data is open
  PaneCamera camera;
  RunRole run = RunRole::open;
};

}  // namespace kstep
