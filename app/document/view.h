// How the data is being looked at. It does not depend on the size of any window.
#pragma once

#include <array>
#include <set>

#include "engine/raster/point_rasterizer.h"

namespace kstep {

enum class ThemeKind { dark, light };
enum class Aspect { automatic, equal, stretch };
enum class Layer {
  cells,
  trails,
  ellipses,
  contours,
  spokes,
  shapes,
  generator,
  formula,
  plot,
  labels,
  controls,
  keys,
  lessons,
  menu
};
// The last is for the picks of k-means++, and cannot be asked for.
enum class Colouring { cluster, changed, uncertainty, distance, responsibility, truth, chance };
enum class Tool { pointer, place, spray, dot, erase };
// What the next click or stroke will replace, and so is not drawn.
enum class Blank { nothing, centres, all };
inline const std::vector<std::string> kToolNames = {"pointer", "place", "spray", "dot", "erase"};
inline const std::vector<std::string> kThemeNames = {"dark", "light"};
inline const std::vector<std::string> kAspectNames = {"auto", "equal", "stretch"};
inline const std::vector<std::string> kLayerNames = {
    "cells",   "trails", "ellipses", "contours", "spokes", "shapes",  "generator",
    "formula", "plot",   "labels",   "controls", "keys",   "lessons", "menu"};
inline const std::vector<std::string> kColouringNames = {"cluster",  "changed",        "uncertainty",
                                                         "distance", "responsibility", "truth"};

inline bool is_ramp(Colouring colouring) {
  return colouring > Colouring::changed && colouring != Colouring::truth;
}

// Float32 points have nothing more to show beyond this.
constexpr double kLeastZoom = 1e-16;
constexpr double kMostZoom = 1e5;

constexpr uint64_t kMostSpokes = 5000;

// The page of a lesson that is shown.
struct Slide {
  std::string title;
  std::string text;
  size_t page = 0;
  size_t pages = 0;
};

struct View {
  std::shared_ptr<const Plane> plane;
  std::array<double, 2> offset{};  // of its middle from that of the fitted view, in the plane
  double zoom = 1;
  Aspect aspect = Aspect::automatic;
  ThemeKind theme = ThemeKind::dark;
  std::set<Layer> layers{Layer::cells, Layer::trails, Layer::ellipses,
                         Layer::plot,  Layer::labels, Layer::controls};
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

  // These are not saved.
  Tool tool = Tool::pointer;
  Blank blank = Blank::nothing;
  size_t picks = 0;  // unless 0, only so many centres of the start are shown, as k-means++ picked them
  std::shared_ptr<const Slide> slide;
  size_t offered_lesson = 0;  // in the gallery

  bool hides(size_t id) const { return solo ? id != *solo : hidden.contains(id); }
  // The topmost of the layers that lie over all else, and take all of the input.
  std::optional<Layer> cover() const {
    for (const Layer layer : {Layer::keys, Layer::lessons, Layer::menu}) {
      if (shows(layer)) return layer;
    }
    return std::nullopt;
  }
  bool shows(Layer layer) const { return layers.contains(layer); }
  void show(Layer layer, bool shown) {
    shown ? static_cast<void>(layers.insert(layer)) : static_cast<void>(layers.erase(layer));
  }
};

}  // namespace kstep
