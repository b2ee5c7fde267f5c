// One plot on the canvas: which run it shows, in which projection, and through which camera.
#pragma once

#include <array>
#include <memory>

#include "engine/data/planes/plane.h"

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

// A pane's place in a scatter-plot matrix, from the top left.
struct MatrixCell {
  size_t row = 0;
  size_t column = 0;
  size_t side = 0;  // the number of rows, and of columns
};

// The panes of a view are linked: those that share an axis show the same part of it.
struct Pane {
  std::shared_ptr<const Plane> plane;  // null until data is open
  PaneCamera camera;
  RunRole run = RunRole::open;
  std::optional<MatrixCell> cell;
};

}  // namespace kstep
