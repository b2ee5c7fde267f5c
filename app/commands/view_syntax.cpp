// The text form of the commands for painting, the view and the selection.
#include "app/commands/syntax.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr double kLeastRadius = 1e-300;

Command parse_spray(Arguments& arguments) {
  return cmd::Spray{arguments.count("the number of points", 1, 100000), arguments.place(),
                    arguments.pair("a standard deviation", kLeastRadius)};
}

Command parse_axes(Arguments& arguments) {
  if (arguments.size() == 3 && arguments.accept("pca")) {
    return cmd::ShowPrincipalPlane{arguments.count("a component", 1, kMaxColumns) - 1,
                                   arguments.count("a component", 1, kMaxColumns) - 1};
  }
  if (arguments.size() != 1) return cmd::ShowColumns{arguments.word(), arguments.word()};
  if (arguments.choice<size_t>("axes with one argument", {"pca", "separating"}) == 0)
    return cmd::ShowPrincipalPlane{};
  return cmd::ShowSeparatingPlane{};
}

Command parse_matrix(Arguments& arguments) {
  if (arguments.size() <= 1) return cmd::ShowMatrix{arguments.change()};
  cmd::ShowMatrix show;
  while (!arguments.empty()) show.columns.push_back(arguments.word());
  return show;
}

Command parse_colour(Arguments& arguments) {
  const auto colouring = arguments.choice<Colouring>("the colouring", kColouringNames);
  if (colouring == Colouring::column) return cmd::ColourByColumn{arguments.word()};
  return cmd::ColourBy{colouring, arguments.change()};
}

Command parse_zoom(Arguments& arguments) {
  cmd::Zoom zoom{arguments.number("the factor", 1e-16, 1e16)};
  if (!arguments.empty()) zoom.about = arguments.place();
  return zoom;
}

Command parse_theme(Arguments& arguments) {
  if (arguments.accept("toggle")) return cmd::SetTheme{};
  return cmd::SetTheme{arguments.choice<ThemeKind>("the theme (or toggle)", kThemeNames)};
}

Command parse_select(Arguments& arguments) {
  if (arguments.empty()) arguments.refuse_count();
  if (arguments.accept("none")) return cmd::Deselect{};
  if (const std::optional<cmd::Direction> direction = arguments.direction())
    return cmd::SelectNeighbour{*direction};
  return cmd::Select{arguments.cluster()};
}

Command parse_hide(Arguments& arguments) {
  if (arguments.accept("none")) return cmd::ShowAllClusters{};
  return cmd::Hide{arguments.cluster()};
}

Command parse_probe(Arguments& arguments) {
  return arguments.accept("none") ? cmd::Probe{}
                                  : cmd::Probe{arguments.count("the row (or none)", 0, kMaxRows)};
}

cmd::PickArea pick_area(Arguments& arguments) {
  cmd::PickArea area{arguments.place()};
  if (!arguments.empty()) area.radii = arguments.pair("a radius", 0);
  return area;
}

}  // namespace

std::vector<Syntax> view_syntax() {
  using A = Arguments&;
  const auto switchable = [](const std::vector<std::string>& names) {
    return join(names, "|") + " [on|off|toggle]";
  };
  return {
      {"tool", switchable(kToolNames),
       [](A a) -> Command {
         return cmd::ChooseTool{a.choice<Tool>("the tool", kToolNames), a.change()};
       }},
      {"sheet", "", [](A) -> Command { return cmd::BlankSheet{}; }},
      {"dot", "X Y [X Y …]", [](A a) -> Command { return cmd::AddPoints{a.places()}; }},
      {"spray", "COUNT X Y X-DEVIATION Y-DEVIATION", parse_spray},
      {"erase", "X-RADIUS Y-RADIUS X Y [X Y …]",
       [](A a) -> Command {
         return cmd::Erase{a.pair("a radius", kLeastRadius), a.places()};
       }},
      {"axes", "X Y|pca [I J]|separating", parse_axes},
      {"matrix", "[COLUMN COLUMN COLUMN …|on|off|toggle]", parse_matrix},
      {"pane", "NUMBER", [](A a) -> Command { return cmd::ChoosePane{a.count("the pane", 1, 100) - 1}; }},
      {"zoom", "FACTOR [X Y]", parse_zoom},
      {"pan", "DX DY", [](A a) -> Command { return cmd::Pan{a.pair("a distance")}; }},
      {"look", "X Y", [](A a) -> Command { return cmd::LookAt{a.place()}; }},
      {"fit", "", [](A) -> Command { return cmd::ZoomToData{}; }},
      {"aspect", "auto|equal|stretch",
       [](A a) -> Command { return cmd::SetAspect{a.choice<Aspect>("the aspect", kAspectNames)}; }},
      {"theme", "dark|light|toggle", parse_theme},
      {"show", switchable(kLayerNames),
       [](A a) -> Command {
         return cmd::ShowLayer{a.choice<Layer>("a layer", kLayerNames), a.change()};
       }},
      {"chart", switchable(kChartNames),
       [](A a) -> Command {
         return cmd::ShowChart{a.choice<ChartKind>("a chart", kChartNames), a.change()};
       }},
      {"truth", "[COLUMN]",
       [](A a) -> Command { return a.empty() ? cmd::SetTruth{} : cmd::SetTruth{a.word()}; }},
      {"colour", join(kColouringNames, "|") + " [on|off|toggle|COLUMN]", parse_colour},
      {"select", "CLUSTER|next|previous|none", parse_select},
      {"solo", "[CLUSTER]", [](A a) -> Command { return cmd::Solo{a.cluster()}; }},
      {"hide", "[CLUSTER|none]", parse_hide},
      {"rows", "[on|off|toggle]", [](A a) -> Command { return cmd::RingRows{a.change()}; }},
      {"probe", "ROW|none", parse_probe},
      {"pick", "X Y [X-RADIUS Y-RADIUS]", [](A a) -> Command { return cmd::Pick{pick_area(a)}; }},
      {"hover", "[X Y [X-RADIUS Y-RADIUS]]",
       [](A a) -> Command { return a.empty() ? cmd::Hover{} : cmd::Hover{pick_area(a)}; }},
  };
}

}  // namespace kstep
