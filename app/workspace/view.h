// How the data is being looked at. It does not depend on the size of any window.
#pragma once

#include <array>

#include "engine/paint/painter.h"

namespace kstep {

enum class ThemeKind { dark, light };
enum class Aspect { automatic, equal, stretch };
enum class Layer { cells, trails, ellipses, plot, controls, keys };
inline const std::vector<std::string> kThemeNames = {"dark", "light"};
inline const std::vector<std::string> kAspectNames = {"auto", "equal", "stretch"};
inline const std::vector<std::string> kLayerNames = {"cells", "trails",   "ellipses",
                                                     "plot",  "controls", "keys"};

// Float32 points have nothing more to show beyond this.
constexpr double kLeastZoom = 1e-16;
constexpr double kMostZoom = 1e5;

struct View {
  std::shared_ptr<const Plane> plane;
  std::array<double, 2>
      offset{};  // of the view's middle from that of the fitted view, in the plane's coordinates
  double zoom = 1;
  Aspect aspect = Aspect::automatic;
  ThemeKind theme = ThemeKind::dark;
  std::array<bool, 6> layers{true, true, true, true, true, false};

  // Known classes, from this column of the table, and whether they colour the points.
  std::optional<size_t> truth;
  Classes classes;
  bool colour_by_truth = false;

  bool shows(Layer layer) const { return layers[static_cast<size_t>(layer)]; }
};

}  // namespace kstep
