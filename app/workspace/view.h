// How the data is being looked at. It does not depend on the size of any window.
#pragma once

#include <array>
#include <set>

#include "engine/paint/painter.h"

namespace kstep {

enum class ThemeKind { dark, light };
enum class Aspect { automatic, equal, stretch };
enum class Layer { cells, trails, ellipses, contours, plot, controls, keys };
enum class Colouring { cluster, changed, uncertainty, distance, responsibility, truth };
inline const std::vector<std::string> kThemeNames = {"dark", "light"};
inline const std::vector<std::string> kAspectNames = {"auto", "equal", "stretch"};
inline const std::vector<std::string> kLayerNames = {"cells", "trails",   "ellipses", "contours",
                                                     "plot",  "controls", "keys"};
inline const std::vector<std::string> kColouringNames = {"cluster",  "changed",        "uncertainty",
                                                         "distance", "responsibility", "truth"};

inline bool is_ramp(Colouring colouring) {
  return colouring > Colouring::changed && colouring < Colouring::truth;
}

// Float32 points have nothing more to show beyond this.
constexpr double kLeastZoom = 1e-16;
constexpr double kMostZoom = 1e5;

struct View {
  std::shared_ptr<const Plane> plane;
  std::array<double, 2> offset{};  // of its middle from that of the fitted view, in the plane
  double zoom = 1;
  Aspect aspect = Aspect::automatic;
  ThemeKind theme = ThemeKind::dark;
  std::array<bool, 7> layers{true, true, true, false, true, true, false};
  Colouring colouring = Colouring::cluster;

  // Known classes, from this column of the table.
  std::optional<size_t> truth;
  Classes classes;

  // Clusters, by id.
  std::optional<size_t> selected;
  bool rings_rows = false;  // of the selected one
  std::optional<size_t> solo;
  std::set<size_t> hidden;

  std::optional<uint64_t> probe;  // the file's row that is being explained

  bool hides(size_t id) const { return solo ? id != *solo : hidden.contains(id); }
  bool shows(Layer layer) const { return layers[static_cast<size_t>(layer)]; }
};

}  // namespace kstep
