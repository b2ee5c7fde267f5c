// The one table behind the menus, the keys and the list of keys.
#include "app/workspace/actions.h"

#include <algorithm>

#include "app/workspace/workspace.h"

namespace kstep {
namespace {

Action layer_switch(const char* menu, const char* label, std::vector<std::string> keys, Layer layer) {
  return {menu,
          label,
          std::move(keys),
          {"show", name_of(layer, kLayerNames), "toggle"},
          [layer](const Workspace& w) { return w.view().shows(layer); }};
}

Action aspect_choice(const char* label, Aspect aspect) {
  return {"View", label, {}, {"aspect", name_of(aspect, kAspectNames)}, [aspect](const Workspace& w) {
            return w.view().aspect == aspect;
          }};
}

}  // namespace

const std::vector<Action>& actions() {
  static const std::vector<Action> table = {
      {"Run", "Play or pause", {"Space"}, {"play", "toggle"}},
      {"Run", "Half-step forward", {"Right", "PgDown"}, {"step"}},
      {"Run", "Half-step back", {"Left", "PgUp"}, {"back"}},
      {"Run", "Go to the start", {"Home"}, {"goto", "start"}},
      {"Run", "Go to the end", {"End"}, {"goto", "end"}},
      {"Run"},
      {"Run", "Faster", {"]"}, {"speed", "faster"}},
      {"Run", "Slower", {"["}, {"speed", "slower"}},
      {"Run"},
      {"Run", "New random start", {"R"}, {"reseed"}},
      {"Run", "Cancel or dismiss", {"Esc"}, {"dismiss"}},
      {"View", "Fit the data", {"F"}, {"fit"}},
      {"View", "Zoom in", {"+", "="}, {"zoom", "1.5"}},
      {"View", "Zoom out", {"-"}, {"zoom", "0.6666666666666666"}},
      {"View"},
      aspect_choice("Equal scales unless a sliver", Aspect::automatic),
      aspect_choice("Equal scales", Aspect::equal),
      aspect_choice("Stretch to fit", Aspect::stretch),
      {"View", "Standardise the columns", {}, {"set", "--scale", "standard"}},
      {"View"},
      layer_switch("View", "Voronoi cells", {"V"}, Layer::cells),
      layer_switch("View", "Trails", {"T"}, Layer::trails),
      layer_switch("View", "Ellipses", {"E"}, Layer::ellipses),
      layer_switch("View", "Objective plot", {"O"}, Layer::plot),
      layer_switch("View", "Transport and timeline", {}, Layer::controls),
      {"View",
       "Colour by known classes",
       {"C"},
       {"colour", "toggle"},
       [](const Workspace& w) { return w.view().colour_by_truth; }},
      {"View"},
      {"View",
       "Light theme",
       {"L"},
       {"theme", "toggle"},
       [](const Workspace& w) { return w.view().theme == ThemeKind::light; }},
      layer_switch("Help", "List of keys", {"?", "F1"}, Layer::keys),
  };
  return table;
}

const Action* action_for_key(std::string_view key) {
  const auto found =
      std::ranges::find_if(actions(), [&](const Action& a) { return std::ranges::count(a.keys, key) > 0; });
  return found == actions().end() ? nullptr : &*found;
}

Command sample_command(const std::string& location) {
  Command command{"open", location, "--model", "gmm"};
  const auto add = [&](std::string_view options) {
    for (const std::string& word : parse_command(options)) command.push_back(word);
  };
  // Two centres in one cloud: k-means then needs a few iterations, and each is worth watching.
  if (location == "sample:faithful") add("--scale standard --init random --seed 4");
  if (location == "sample:quakes") add("--columns long,lat");
  if (location == "sample:penguins") {
    add("--scale standard --columns bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g");
  }
  return command;
}

}  // namespace kstep
