// How the data is being looked at. It does not depend on the size of any window.
#pragma once

#include <array>
#include <set>

#include "app/view/chart_kind.h"
#include "app/view/pane.h"
#include "app/view/rich_text.h"
#include "app/view/row_table.h"
#include "engine/findings/findings.h"
#include "engine/raster/column_colours.h"

namespace kstep {

enum class ThemeKind { dark, light };

enum class Layer {
  cells,
  trails,
  ellipses,
  contours,
  spokes,
  shapes,
  generator,
  loadings,
  formula,
  plot,
  labels,
  controls,
  keys,
  lessons,
  menu,
  blackout,
  one_sigma,       // each component has one ellipse, at one standard deviation, and not those of 50% and 95%
  standard_units,  // the axes count standard deviations from each column's mean
  large_chart,     // the chart takes the place of the plot
  original         // an image is shown as it was read, beside the one in the centroids' colours
};
// `pick_probability` shows each point's chance to be the next pick of k-means++. No command asks for it by
// name.
enum class Colouring {
  cluster,
  changed,
  uncertainty,
  distance,
  responsibility,
  truth,
  column,
  blend,  // the clusters' colours, mixed by responsibility
  pick_probability
};
enum class Tool { pointer, place, spray, dot, erase, merge, lasso, box };
// What the next click or stroke will replace, and so is not drawn.
enum class Blank { nothing, centres, all };
inline const std::vector<std::string> kToolNames = {"pointer", "place", "spray", "dot",
                                                    "erase",   "merge", "lasso", "box"};
inline const std::vector<std::string> kThemeNames = {"dark", "light"};

inline const std::vector<std::string> kLayerNames = {
    "cells",    "trails",   "ellipses",  "contours",       "spokes",      "shapes",  "generator",
    "loadings", "formula",  "plot",      "labels",         "controls",    "keys",    "lessons",
    "menu",     "blackout", "one-sigma", "standard-units", "large-chart", "original"};
inline const std::vector<std::string> kColouringNames = {
    "cluster", "changed", "uncertainty", "distance", "responsibility", "truth", "column", "blend"};

// Whether a point has the colour of a value in the table, and not one that the model gives it.
inline bool is_from_table(Colouring colouring) {
  return colouring == Colouring::truth || colouring == Colouring::column;
}

// Whether the model gives each point a quantity, which is shown on a ramp.
inline bool is_ramp(Colouring colouring) {
  return colouring > Colouring::changed && colouring != Colouring::blend && !is_from_table(colouring);
}

inline bool is_brush(Tool tool) { return tool == Tool::spray || tool == Tool::dot || tool == Tool::erase; }

inline bool selects_rows(Tool tool) { return tool == Tool::lasso || tool == Tool::box; }

// A small viewport, in which to find the point that is nearest to the middle.
struct PickRequest {
  Viewport window;
  bool from_click = false;  // it comes from a click, and not from a pointer at rest

  bool operator==(const PickRequest&) const = default;
};

constexpr uint64_t kMostSpokes = 5000;

// The page of a lesson that is shown.
struct Slide {
  std::string title;    // of the lesson
  std::string heading;  // of the page, if it has one
  std::string text;
  bool has_markup = false;  // the heading and the text may hold emphasis and mathematics
  size_t page = 0;
  size_t pages = 0;

  std::string plain_heading() const { return has_markup ? without_markup(heading) : heading; }
  std::string plain_text() const { return has_markup ? without_markup(text) : text; }
};

struct View {
  std::vector<Pane> panes = {Pane()};  // one; or that and the compared run; or a matrix
  ThemeKind theme = ThemeKind::dark;
  std::set<Layer> layers{Layer::cells, Layer::trails, Layer::ellipses,
                         Layer::plot,  Layer::labels, Layer::controls};
  Colouring colouring = Colouring::cluster;

  // The column of the table that has the known classes. `classes` is null until they have been read.
  std::optional<size_t> truth;
  Classes classes;
  std::vector<std::string> class_names;  // sorted; a point's entry in `classes` counts them from 1

  // The same for Colouring::column.
  std::optional<size_t> colour_column;
  std::shared_ptr<const ColumnColours> column_colours;

  // Clusters, by id.
  std::optional<size_t> selected;
  bool rings_members = false;  // of the selected one
  std::optional<size_t> solo;
  std::set<size_t> hidden;

  RowSet selected_rows;           // by id. It may hold rows that are not fitted
  std::optional<uint64_t> probe;  // the file's row that is being explained

  RowTable row_table;
  std::optional<size_t> distribution_column;  // of the table; it is shown beside the profile

  ChartKind chart = ChartKind::objective;  // what Layer::plot and Layer::large_chart show
  bool pins_chart = false;  // it was asked for by name, and so is beside the plot even where a panel has it

  // These are not saved.
  Tool tool = Tool::pointer;
  std::shared_ptr<const Finding> marked_finding;  // about the open run, and shown at its end
  Blank blank = Blank::nothing;
  size_t picks = 0;  // if not 0, only the first centroids of the start are shown, this many
  std::shared_ptr<const Slide> slide;
  size_t offered_lesson = 0;  // in the gallery
  ModelPtr separated;         // the model whose clusters a separating plane was found for
  size_t main = 0;            // in a matrix, the pane that the pointer was last used in

  // The pane that commands act on.
  const Pane& main_pane() const { return panes[main]; }
  bool shows_matrix() const { return panes[0].cell.has_value(); }
  const Plane& main_plane() const { return *main_pane().plane; }  // data must be open
  // Adds or removes the pane of the compared run, which is linked to the main pane.
  void show_compared(bool shown) {
    std::erase_if(panes, [](const Pane& pane) { return pane.run == RunRole::compared; });
    if (shown) panes.push_back({main_pane().plane, main_pane().camera, RunRole::compared});
  }

  bool hides(size_t id) const { return solo ? id != *solo : hidden.contains(id); }
  // The topmost of the layers that lie over all else, and take all of the input.
  std::optional<Layer> modal_layer() const {
    for (const Layer layer : {Layer::blackout, Layer::keys, Layer::lessons, Layer::menu}) {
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
