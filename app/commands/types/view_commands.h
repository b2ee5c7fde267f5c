// The commands that change what is shown, and leave the runs as they are.
#pragma once

#include "app/commands/types/arguments.h"
#include "app/view/view.h"

namespace kstep {
namespace cmd {

// The plane.
struct ShowColumns {
  std::string x;
  std::string y;
};
struct ShowPrincipalPlane {  // the components count from 0
  size_t x = 0;
  size_t y = 1;
};
struct ShowSeparatingPlane {};
struct ShowMatrix {
  Switch change = Switch::on;
  std::vector<std::string> columns;  // or else the first that are fitted
};
struct ChoosePane {  // of a matrix, for the commands that take places
  static constexpr Needs kNeeds = Needs::data;
  size_t pane = 0;
};

// The camera and the look.
struct Zoom {
  static constexpr Needs kNeeds = Needs::data;
  double factor = 1;
  std::optional<Place> about;  // or else the middle of the view
};
struct Pan {
  static constexpr Needs kNeeds = Needs::data;
  Place by{};
};
struct LookAt {
  static constexpr Needs kNeeds = Needs::data;
  Place place{};
};
struct ZoomToData {
  static constexpr Needs kNeeds = Needs::data;
};
struct SetAspect {
  static constexpr Needs kNeeds = Needs::nothing;
  Aspect aspect = Aspect::automatic;
};
struct SetTheme {
  static constexpr Needs kNeeds = Needs::nothing;
  std::optional<ThemeKind> theme;  // or else the other one
};
struct ShowLayer {
  static constexpr Needs kNeeds = Needs::nothing;
  Layer layer = Layer::cells;
  Switch change = Switch::on;
};
// A chart against k starts a sweep if there is none. Switching a chart off brings back the objective's.
struct ShowChart {
  ChartKind kind = ChartKind::objective;
  Switch change = Switch::on;
};
struct SetTruth {
  std::optional<std::string> column;
};
struct ColourBy {
  Colouring colouring = Colouring::cluster;
  Switch change = Switch::on;
};
struct ColourByColumn {
  std::string column;
};

// Choosing clusters and points.
struct Select {
  ClusterId cluster;
};
struct SelectNeighbour {
  Direction direction = Direction::next;
};
struct Deselect {};
struct Solo {
  ClusterId cluster;
};
struct Hide {
  ClusterId cluster;
};
struct ShowAllClusters {};
struct RingRows {
  Switch change = Switch::on;
};
struct Probe {
  std::optional<uint64_t> row;
};
struct PickArea {
  Place centre{};
  std::optional<Place> radii;  // or else a fiftieth of the view
};
struct Pick {
  PickArea area;
};
struct Hover {
  static constexpr Needs kNeeds = Needs::data;
  std::optional<PickArea> area;  // empty when the pointer moves on
};

}  // namespace cmd

using PlaneCommand = std::variant<cmd::ShowColumns, cmd::ShowPrincipalPlane, cmd::ShowSeparatingPlane,
                                  cmd::ShowMatrix, cmd::ChoosePane>;
using ViewCommand =
    std::variant<cmd::Zoom, cmd::Pan, cmd::LookAt, cmd::ZoomToData, cmd::SetAspect, cmd::SetTheme,
                 cmd::ShowLayer, cmd::ShowChart, cmd::SetTruth, cmd::ColourBy, cmd::ColourByColumn>;
using SelectionCommand = std::variant<cmd::Select, cmd::SelectNeighbour, cmd::Deselect, cmd::Solo, cmd::Hide,
                                      cmd::ShowAllClusters, cmd::RingRows, cmd::Probe, cmd::Pick, cmd::Hover>;

}  // namespace kstep
