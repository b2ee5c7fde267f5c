// The one table behind the menus, the keys and the list of keys.
#include "app/workspace/actions.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/workspace/workspace.h"
#include "engine/formats/builtin/generators.h"
#include "engine/formats/builtin/samples.h"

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

Action colouring_choice(const char* label, const char* key, Colouring colouring) {
  return {"Points",
          label,
          {key},
          {"colour", name_of(colouring, kColouringNames), "toggle"},
          [colouring](const Workspace& w) { return w.view().colouring == colouring; }};
}

Action tool_choice(const char* menu, const char* label, const char* key, Tool tool) {
  return {menu, label, {key}, {"tool", name_of(tool, kToolNames), "toggle"}, [tool](const Workspace& w) {
            return w.view().tool == tool;
          }};
}

Action setting(const char* label, const std::string& key, const char* flag, const char* value,
               bool (*holds)(const Settings&)) {
  return {"Model",
          label,
          key.empty() ? std::vector<std::string>() : std::vector{key},
          {"set", flag, value},
          [holds](const Workspace& w) { return w.job() != nullptr && holds(*w.job()->plan.settings); }};
}

}  // namespace

const std::vector<Action>& actions() {
  static const std::vector<Action> table = {
      {"Edit", "Undo", {"Ctrl+Z"}, {"undo"}},
      {"Edit", "Redo", {"Ctrl+Shift+Z", "Ctrl+Y"}, {"redo"}},
      {"Edit"},
      {"Edit", "Select the next cluster", {"N"}, {"select", "next"}},
      {"Edit", "Select the previous cluster", {"Shift+N"}, {"select", "previous"}},
      {"Edit"},
      {"Edit", "Add one at the farthest row", {"A"}, {"add"}},
      {"Edit", "Split it", {"S"}, {"split"}},
      {"Edit", "Delete it", {"Del"}, {"delete"}},
      {"Edit", "Freeze or release it", {"Z"}, {"freeze"}},
      {"Edit"},
      {"Edit", "Move it left", {"Shift+Left"}, {"nudge", "-2", "0"}},
      {"Edit", "Move it right", {"Shift+Right"}, {"nudge", "2", "0"}},
      {"Edit", "Move it up", {"Shift+Up"}, {"nudge", "0", "2"}},
      {"Edit", "Move it down", {"Shift+Down"}, {"nudge", "0", "-2"}},
      {"Edit", "Narrow its ellipse", {"Ctrl+Left"}, {"widen", "0.8", "1"}},
      {"Edit", "Widen its ellipse", {"Ctrl+Right"}, {"widen", "1.25", "1"}},
      {"Edit", "Heighten its ellipse", {"Ctrl+Up"}, {"widen", "1", "1.25"}},
      {"Edit", "Flatten its ellipse", {"Ctrl+Down"}, {"widen", "1", "0.8"}},
      {"Run", "Play or pause", {"Space"}, {"play", "toggle"}},
      {"Run", "Half-step forward", {"Right"}, {"step"}},
      {"Run", "Half-step back", {"Left"}, {"back"}},
      {"Run", "Next page or half-step", {"PgDown"}, {"next"}},
      {"Run", "Previous page or half-step", {"PgUp"}, {"previous"}},
      {"Run", "Go to the start", {"Home"}, {"goto", "start"}},
      {"Run", "Go to the end", {"End"}, {"goto", "end"}},
      {"Run", "Keep going after the stop", {"G"}, {"more"}},
      {"Run"},
      {"Run", "Run to the next breakpoint", {"B"}, {"run"}},
      {"Run", "Run back to a breakpoint", {"Shift+B"}, {"run", "back"}},
      {"Run", "Watch the chosen point", {"W"}, {"watch"}},
      {"Run"},
      {"Run", "Faster", {"]"}, {"speed", "faster"}},
      {"Run", "Slower", {"["}, {"speed", "slower"}},
      {"Run"},
      {"Run", "Next run", {"."}, {"switch", "next"}},
      {"Run", "Previous run", {","}, {"switch", "previous"}},
      {"Run",
       "Compare with the previous run",
       {"X"},
       {"compare", "toggle"},
       [](const Workspace& w) { return w.player().compared() != nullptr; }},
      {"Run"},
      {"Run", "Cancel or dismiss", {"Esc"}, {"dismiss"}},
      {"Model", "New random start", {"R"}, {"reseed"}},
      tool_choice("Model", "Click the centres in", "Shift+C", Tool::place),
      {"Model", "k-means++, pick by pick", {"P"}, {"picks"}},
      {"Model"},
      setting("k-means alone", "Shift+K", "--model", "kmeans",
              [](const Settings& s) { return s.model == ModelKind::kmeans; }),
      setting("Go on with EM", "Shift+E", "--model", "gmm",
              [](const Settings& s) { return s.model == ModelKind::gmm; }),
      {"Model"},
      setting("Full covariance", "6", "--covariance", "full",
              [](const Settings& s) { return s.covariance == CovarianceKind::full; }),
      setting("Diagonal covariance", "7", "--covariance", "diag",
              [](const Settings& s) { return s.covariance == CovarianceKind::diag; }),
      setting("Spherical covariance", "8", "--covariance", "spherical",
              [](const Settings& s) { return s.covariance == CovarianceKind::spherical; }),
      setting("Tied covariance", "9", "--covariance", "tied",
              [](const Settings& s) { return s.covariance == CovarianceKind::tied; }),
      {"Model"},
      setting("No regularisation", "0", "--reg", "0", [](const Settings& s) { return s.reg == 0; }),
      setting("Slight regularisation (1e-6)", "", "--reg", "1e-6",
              [](const Settings& s) { return s.reg == 1e-6; }),
      setting("Strong regularisation (0.1)", "", "--reg", "0.1",
              [](const Settings& s) { return s.reg == 0.1; }),
      {"Model"},
      {"Model", "Standardise the columns", {}, {"set", "--scale", "standard"}},
      tool_choice("Paint", "Spray points", "Shift+S", Tool::spray),
      tool_choice("Paint", "Place single points", "Shift+D", Tool::dot),
      tool_choice("Paint", "Erase points", "Shift+X", Tool::erase),
      {"Paint"},
      {"Paint", "Begin on a blank sheet", {}, {"sheet"}},
      layer_switch("Lessons", "Gallery of lessons", {"F2"}, Layer::lessons),
      {"Lessons", "Leave the lesson", {}, {"leave"}},
      {"View", "Fit the data", {"F"}, {"fit"}},
      {"View", "Zoom in", {"+", "="}, {"zoom", "1.5"}},
      {"View", "Zoom out", {"-"}, {"zoom", "0.6666666666666666"}},
      {"View"},
      aspect_choice("Equal scales unless a sliver", Aspect::automatic),
      aspect_choice("Equal scales", Aspect::equal),
      aspect_choice("Stretch to fit", Aspect::stretch),
      {"View"},
      layer_switch("View", "Voronoi cells", {"V"}, Layer::cells),
      layer_switch("View", "Trails", {"T"}, Layer::trails),
      layer_switch("View", "Ellipses", {"E"}, Layer::ellipses),
      layer_switch("View", "Density contours", {"D"}, Layer::contours),
      layer_switch("View", "Objective plot", {"O"}, Layer::plot),
      layer_switch("View", "Formulas", {"Shift+F"}, Layer::formula),
      layer_switch("View", "The generator's components", {"U"}, Layer::generator),
      layer_switch("View", "Caption and axes", {}, Layer::labels),
      layer_switch("View", "Transport and timeline", {}, Layer::controls),
      {"View"},
      {"View",
       "Light theme",
       {"L"},
       {"theme", "toggle"},
       [](const Workspace& w) { return w.view().theme == ThemeKind::light; }},
      colouring_choice("Colour by cluster", "1", Colouring::cluster),
      colouring_choice("Colour what just changed", "2", Colouring::changed),
      colouring_choice("Colour by uncertainty", "3", Colouring::uncertainty),
      colouring_choice("Colour by distance", "4", Colouring::distance),
      colouring_choice("Colour by its responsibility", "5", Colouring::responsibility),
      colouring_choice("Colour by known classes", "C", Colouring::truth),
      {"Points"},
      layer_switch("Points", "Lines to the centroids", {"J"}, Layer::spokes),
      layer_switch("Points", "A shape for each cluster", {"Y"}, Layer::shapes),
      {"Points"},
      {"Points",
       "Show only this cluster",
       {"I"},
       {"solo"},
       [](const Workspace& w) { return w.view().solo.has_value(); }},
      {"Points", "Hide or show this cluster", {"H"}, {"hide"}},
      {"Points", "Show all clusters", {"Shift+H"}, {"hide", "none"}},
      {"Points",
       "Ring this cluster's rows",
       {"M"},
       {"rows", "toggle"},
       [](const Workspace& w) { return w.view().rings_rows; }},
      layer_switch("Help", "List of keys", {"?", "F1"}, Layer::keys),
  };
  return table;
}

std::vector<Action> data_actions() {
  std::vector<Action> list;
  for (const Generator& generator : generators())
    list.push_back({"Data", generator.title, {}, {"open", generator.name + ":n=300"}});
  list.push_back({"Data"});
  for (const Sample& sample : samples())
    list.push_back({"Data", sample.title, {}, sample_command("sample:" + sample.name)});
  return list;
}

std::vector<Action> file_actions(const Workspace& workspace) {
  // In the working folder, and never in the place of another file.
  const auto fresh = [](const char* stem, const char* ending) {
    std::string path;
    std::error_code ignored;
    for (int number = 1; path.empty() || std::filesystem::exists(path, ignored); ++number)
      path = fmt::format("kstep-{}-{}.{}", stem, number, ending);
    return path;
  };
  const std::string& home = workspace.save_manager().path();
  return {
      {"File", "Save the workspace", {"Ctrl+S"}, {"save", home.empty() ? fresh("workspace", "kstep") : home}},
      {"File"},
      {"File", "Export a figure as SVG", {"Ctrl+E"}, {"render", fresh("figure", "svg")}},
      {"File", "Export a figure as PNG", {}, {"render", fresh("figure", "png")}},
      {"File",
       "Export the first steps as a grid",
       {},
       {"render", fresh("steps", "svg"), "--steps", "0,1,2,3,4,end"}},
      {"File", "Export a clip as MP4", {"Ctrl+Shift+E"}, {"render", fresh("clip", "mp4")}},
      {"File", "Export a clip as GIF", {}, {"render", fresh("clip", "gif"), "--size", "960x540"}},
      {"File"},
      {"File", "Quit", {}, {"quit"}}};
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
