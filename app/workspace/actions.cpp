// The one table behind the menus, the keys and the list of keys.
#include "app/workspace/actions.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/workspace/workspace.h"
#include "engine/formats/builtin/generators.h"
#include "engine/formats/builtin/samples.h"

namespace kstep {
namespace {

using cmd::Direction;
using cmd::Switch;

Action layer_switch(const char* menu, const char* label, std::vector<std::string> keys, Layer layer) {
  return {menu, label, std::move(keys), cmd::ShowLayer{layer, Switch::toggle},
          [layer](const Workspace& w) { return w.view().shows(layer); }};
}

Action aspect_choice(const char* label, Aspect aspect) {
  return {"View", label, {}, cmd::SetAspect{aspect}, [aspect](const Workspace& w) {
            return w.view().main_pane().camera.aspect == aspect;
          }};
}

Action colouring_choice(const char* label, const char* key, Colouring colouring) {
  return {"Points", label, {key}, cmd::ColourBy{colouring, Switch::toggle}, [colouring](const Workspace& w) {
            return w.view().colouring == colouring;
          }};
}

Action tool_choice(const char* menu, const char* label, const char* key, Tool tool) {
  return {menu, label, {key}, cmd::ChooseTool{tool, Switch::toggle}, [tool](const Workspace& w) {
            return w.view().tool == tool;
          }};
}

Action setting_choice(const char* label, std::vector<std::string> keys, OptionValue value,
                      std::function<bool(const Job&)> holds) {
  return {"Model", label, std::move(keys), cmd::Set{{std::move(value)}},
          [holds = std::move(holds)](const Workspace& w) { return w.job() != nullptr && holds(*w.job()); }};
}

Action model_choice(const char* label, const char* key, ModelKind model) {
  return setting_choice(label, {key}, {Setting::model, name_of(model, kModelNames)},
                        [model](const Job& job) { return job.plan.settings->model == model; });
}

Action covariance_choice(const char* label, const char* key, CovarianceKind kind) {
  return setting_choice(label, {key}, {Setting::covariance, name_of(kind, kCovarianceNames)},
                        [kind](const Job& job) { return job.plan.settings->covariance == kind; });
}

Action reg_choice(const char* label, std::vector<std::string> keys, double reg) {
  return setting_choice(label, std::move(keys), {Setting::reg, fmt::format("{}", reg)},
                        [reg](const Job& job) { return job.plan.settings->reg == reg; });
}

std::vector<Action> edit_actions() {
  return {
      {"Edit", "Undo", {"Ctrl+Z"}, cmd::Undo{}},
      {"Edit", "Redo", {"Ctrl+Shift+Z", "Ctrl+Y"}, cmd::Redo{}},
      {"Edit"},
      {"Edit", "Select the next cluster", {"N"}, cmd::SelectNeighbour{Direction::next}},
      {"Edit", "Select the previous cluster", {"Shift+N"}, cmd::SelectNeighbour{Direction::previous}},
      {"Edit"},
      {"Edit", "Add one at the farthest row", {"A"}, cmd::AddCluster{}},
      {"Edit", "Split it", {"S"}, cmd::Split{}},
      tool_choice("Edit", "Merge it with another", "Shift+M", Tool::merge),
      {"Edit", "Delete it", {"Del"}, cmd::Delete{}},
      {"Edit", "Freeze or release it", {"Z"}, cmd::Freeze{}},
      {"Edit"},
      {"Edit", "Move it left", {"Shift+Left"}, cmd::NudgeMean{{-2, 0}}},
      {"Edit", "Move it right", {"Shift+Right"}, cmd::NudgeMean{{2, 0}}},
      {"Edit", "Move it up", {"Shift+Up"}, cmd::NudgeMean{{0, 2}}},
      {"Edit", "Move it down", {"Shift+Down"}, cmd::NudgeMean{{0, -2}}},
      {"Edit", "Narrow its ellipse", {"Ctrl+Left"}, cmd::ScaleEllipse{{0.8, 1}}},
      {"Edit", "Widen its ellipse", {"Ctrl+Right"}, cmd::ScaleEllipse{{1.25, 1}}},
      {"Edit", "Heighten its ellipse", {"Ctrl+Up"}, cmd::ScaleEllipse{{1, 1.25}}},
      {"Edit", "Flatten its ellipse", {"Ctrl+Down"}, cmd::ScaleEllipse{{1, 0.8}}},
  };
}

std::vector<Action> run_actions() {
  return {
      {"Run", "Play or pause", {"Space"}, cmd::Play{Switch::toggle}},
      {"Run", "Half-step forward", {"Right"}, cmd::StepBy{1}},
      {"Run", "Half-step back", {"Left"}, cmd::StepBy{-1}},
      {"Run", "Next page or half-step", {"PgDown"}, cmd::TurnPage{Direction::next}},
      {"Run", "Previous page or half-step", {"PgUp"}, cmd::TurnPage{Direction::previous}},
      {"Run", "Go to the start", {"Home"}, cmd::Seek{0}},
      {"Run", "Go to the end", {"End"}, cmd::Seek{cmd::Seek::kEnd}},
      {"Run", "Keep going after the stop", {"G"}, cmd::KeepGoing{}},
      {"Run"},
      {"Run", "Run to the next breakpoint", {"B"}, cmd::RunToBreakpoint{false}},
      {"Run", "Run back to a breakpoint", {"Shift+B"}, cmd::RunToBreakpoint{true}},
      {"Run", "Watch the chosen point", {"W"}, cmd::WatchProbe{}},
      {"Run"},
      {"Run", "Faster", {"]"}, cmd::ChangeSpeed{true}},
      {"Run", "Slower", {"["}, cmd::ChangeSpeed{false}},
      {"Run"},
      {"Run", "Next run", {"."}, cmd::SwitchRun{Direction::next}},
      {"Run", "Previous run", {","}, cmd::SwitchRun{Direction::previous}},
      {"Run",
       "Compare with the previous run",
       {"X"},
       cmd::Compare{},
       [](const Workspace& w) { return w.player().compared() != nullptr; }},
      {"Run"},
      {"Run", "Cancel or dismiss", {"Esc"}, cmd::Dismiss{}},
  };
}

std::vector<Action> model_paint_and_lesson_actions() {
  return {
      {"Model", "New random start", {"R"}, cmd::Reseed{}},
      tool_choice("Model", "Place the centroids by hand", "Shift+C", Tool::place),
      {"Model", "k-means++, pick by pick", {"P"}, cmd::ShowPicks{}},
      {"Model"},
      {"Model", "Show the next finding", {"Q"}, cmd::MarkNextFinding{}},
      {"Model", "Apply its remedy", {"Shift+Q"}, cmd::ApplyRemedy{}},
      {"Model", "Refine the fit", {"Shift+R"}, cmd::Refine{}},
      {"Model"},
      model_choice("k-means alone", "Shift+K", ModelKind::kmeans),
      model_choice("Go on with EM", "Shift+E", ModelKind::gmm),
      setting_choice("Start EM from circles", {"Shift+U"}, {Setting::circles, "auto"},
                     [](const Job& job) { return job.options.circles.has_value(); }),
      setting_choice(
          "Start EM from k-means", {}, {Setting::circles, "off"},
          [](const Job& job) { return job.plan.settings->model == ModelKind::gmm && !job.options.circles; }),
      {"Model"},
      covariance_choice("Full covariance", "6", CovarianceKind::full),
      covariance_choice("Diagonal covariance", "7", CovarianceKind::diag),
      covariance_choice("Spherical covariance", "8", CovarianceKind::spherical),
      covariance_choice("Tied covariance", "9", CovarianceKind::tied),
      {"Model"},
      reg_choice("No regularisation", {"0"}, 0),
      reg_choice("Slight regularisation (1e-6)", {}, 1e-6),
      reg_choice("Strong regularisation (0.1)", {}, 0.1),
      {"Model"},
      setting_choice("Standardise the columns", {},
                     {Setting::scale, name_of(ScaleKind::standard, kScaleNames)},
                     [](const Job& job) { return job.data().scale().kind == ScaleKind::standard; }),
      tool_choice("Paint", "Spray points", "Shift+S", Tool::spray),
      tool_choice("Paint", "Place single points", "Shift+D", Tool::dot),
      tool_choice("Paint", "Erase points", "Shift+X", Tool::erase),
      {"Paint"},
      {"Paint", "Begin on a blank sheet", {}, cmd::BlankSheet{}},
      layer_switch("Lessons", "Gallery of lessons", {"F2"}, Layer::lessons),
      {"Lessons", "Leave the lesson", {}, cmd::LeaveLesson{}},
  };
}

std::vector<Action> row_actions() {
  return {
      tool_choice("Rows", "Select with a lasso", "Shift+L", Tool::lasso),
      tool_choice("Rows", "Select with a box", "Shift+W", Tool::box),
      {"Rows", "Select this cluster's rows", {"Shift+A"}, cmd::SelectCluster{}},
      {"Rows", "Select all rows", {}, cmd::SelectAll{}},
      {"Rows", "Invert the selection", {"Shift+I"}, cmd::InvertSelection{}},
      {"Rows", "Clear the selection", {}, cmd::SelectRows{}},
      {"Rows"},
      {"Rows", "Fit only the selected rows", {"K"}, cmd::FitSelected{}},
      {"Rows", "Exclude the selected rows", {"Shift+Del"}, cmd::ExcludeSelected{}},
      {"Rows", "Cluster within this cluster", {}, cmd::FitCluster{}},
      {"Rows", "Fit all rows", {}, cmd::FitAllRows{}},
  };
}

std::vector<Action> view_actions() {
  return {
      {"View", "Fit the data", {"F"}, cmd::ZoomToData{}},
      {"View", "Zoom in", {"+", "="}, cmd::Zoom{1.5}},
      {"View", "Zoom out", {"-"}, cmd::Zoom{1 / 1.5}},
      {"View"},
      {"View", "Principal plane", {}, cmd::ShowPrincipalPlane{}},
      {"View", "Plane that separates the clusters", {"Shift+P"}, cmd::ShowSeparatingPlane{}},
      {"View",
       "Scatter-plot matrix",
       {"Shift+G"},
       cmd::ShowMatrix{Switch::toggle},
       [](const Workspace& w) { return w.view().shows_matrix(); }},
      layer_switch("View", "Loadings", {}, Layer::loadings),
      {"View"},
      aspect_choice("Automatic scales", Aspect::automatic),
      aspect_choice("Equal scales", Aspect::equal),
      aspect_choice("Stretch to fit", Aspect::stretch),
      layer_switch("View", "Standardised axes", {"Shift+Z"}, Layer::standard_units),
      {"View"},
      layer_switch("View", "Voronoi cells", {"V"}, Layer::cells),
      layer_switch("View", "Trails", {"T"}, Layer::trails),
      layer_switch("View", "Ellipses", {"E"}, Layer::ellipses),
      layer_switch("View", "Ellipses at 1σ", {"Shift+V"}, Layer::one_sigma),
      layer_switch("View", "Density contours", {"D"}, Layer::contours),
      layer_switch("View", "Formulas", {"Shift+F"}, Layer::formula),
      layer_switch("View", "The generator's components", {"U"}, Layer::generator),
      layer_switch("View", "Original image", {}, Layer::original),
      layer_switch("View", "Caption and axes", {}, Layer::labels),
      layer_switch("View", "Transport and timeline", {}, Layer::controls),
      {"View"},
      {"View",
       "Light theme",
       {"L"},
       cmd::SetTheme{},
       [](const Workspace& w) { return w.view().theme == ThemeKind::light; }},
      colouring_choice("Colour by cluster", "1", Colouring::cluster),
      colouring_choice("Colour what just changed", "2", Colouring::changed),
      colouring_choice("Colour by uncertainty", "3", Colouring::uncertainty),
      colouring_choice("Colour by distance", "4", Colouring::distance),
      colouring_choice("Colour by its responsibility", "5", Colouring::responsibility),
      colouring_choice("Blend colours by responsibility", "Shift+Y", Colouring::blend),
      colouring_choice("Colour by known classes", "C", Colouring::truth),
      {"Points"},
      layer_switch("Points", "Lines to the centroids", {"J"}, Layer::spokes),
      layer_switch("Points", "A shape for each cluster", {"Y"}, Layer::shapes),
      {"Points"},
      {"Points",
       "Show only this cluster",
       {"I"},
       cmd::Solo{},
       [](const Workspace& w) { return w.view().solo.has_value(); }},
      {"Points", "Hide or show this cluster", {"H"}, cmd::Hide{}},
      {"Points", "Show all clusters", {"Shift+H"}, cmd::ShowAllClusters{}},
      {"Points",
       "Ring this cluster's rows",
       {"M"},
       cmd::RingRows{Switch::toggle},
       [](const Workspace& w) { return w.view().rings_members; }},
      layer_switch("Help", "List of keys", {"?", "F1"}, Layer::keys),
  };
}

Action chart_choice(const char* label, std::vector<std::string> keys, ChartKind kind) {
  return {"Chart", label, std::move(keys), cmd::ShowChart{kind, Switch::toggle},
          [kind](const Workspace& w) { return w.view().pins_chart && w.shown_chart() == kind; }};
}

std::vector<Action> chart_actions() {
  return {
      layer_switch("Chart", "Chart beside the plot", {"O"}, Layer::plot),
      layer_switch("Chart", "Chart in place of the plot", {"Shift+T"}, Layer::large_chart),
      {"Chart"},
      chart_choice("Objective by half-step", {}, ChartKind::objective),
      chart_choice("Bound along the M-step", {"Shift+J"}, ChartKind::bound),
      chart_choice("Profile of the clusters", {}, ChartKind::profile),
      {"Chart"},
      chart_choice("Scores against k", {"Shift+O"}, ChartKind::sweep),
      chart_choice("Inertia against k", {}, ChartKind::inertia),
      chart_choice("Silhouette against k", {}, ChartKind::silhouette),
      chart_choice("BIC against k", {}, ChartKind::bic),
  };
}

// A name in the working folder that no file has yet.
std::string unused_name(const char* stem, const char* ending) {
  std::string path;
  std::error_code ignored;
  for (int number = 1; path.empty() || std::filesystem::exists(path, ignored); ++number)
    path = fmt::format("kstep-{}-{}.{}", stem, number, ending);
  return path;
}

cmd::Render render_to(const char* stem, const char* ending, const std::string& steps = {},
                      std::optional<Size> size = {}) {
  cmd::Render render{render_request_for(unused_name(stem, ending), steps)};
  render.request.size = size;
  return render;
}

}  // namespace

const std::vector<Action>& actions() {
  static const std::vector<Action> table = [] {
    std::vector<Action> all;
    for (const std::vector<Action>& part : {edit_actions(), run_actions(), model_paint_and_lesson_actions(),
                                            row_actions(), view_actions(), chart_actions()})
      all.insert(all.end(), part.begin(), part.end());
    return all;
  }();
  return table;
}

std::vector<Action> data_actions() {
  std::vector<Action> list;
  for (const Generator& generator : generators())
    list.push_back({"Data", generator.title, {}, cmd::Open{generator.name + ":n=300"}});
  list.push_back({"Data"});
  for (const Sample& sample : samples())
    list.push_back({"Data", sample.title, {}, open_sample("sample:" + sample.name)});
  return list;
}

std::vector<Action> file_actions(const Workspace& workspace) {
  const std::string& path = workspace.document().path();
  return {
      {"File",
       "Save the workspace",
       {"Ctrl+S"},
       cmd::Save{path.empty() ? unused_name("workspace", "kstep") : path}},
      {"File", "Save it under a new name", {"Ctrl+Shift+S"}, cmd::Save{unused_name("workspace", "kstep")}},
      {"File", "Restore unsaved work", {}, cmd::Recover{}},
      {"File"},
      {"File", "Export a figure as SVG", {"Ctrl+E"}, render_to("figure", "svg")},
      {"File", "Export a figure as PNG", {}, render_to("figure", "png")},
      {"File", "Export a figure as PDF", {}, render_to("figure", "pdf")},
      {"File", "Export the first steps as a grid", {}, render_to("steps", "svg", "0,1,2,3,4,end")},
      {"File", "Export them as a PDF", {"Ctrl+P"}, render_to("steps", "pdf", "0,1,2,3,4,end")},
      {"File", "Export a web page", {"Ctrl+H"}, render_to("page", "html")},
      {"File", "Export a clip as MP4", {"Ctrl+Shift+E"}, render_to("clip", "mp4")},
      {"File", "Export a clip as GIF", {}, render_to("clip", "gif", {}, Size{960, 540})},
      {"File"},
      {"File", "Quit", {}, cmd::Quit{}}};
}

const Action* action_for_key(std::string_view key) {
  const auto found =
      std::ranges::find_if(actions(), [&](const Action& a) { return std::ranges::count(a.keys, key) > 0; });
  return found == actions().end() ? nullptr : &*found;
}

std::optional<Command> clicker_command(std::string_view key, const View& view) {
  if (key.empty()) return std::nullopt;
  if (view.shows(Layer::blackout)) return cmd::ShowLayer{Layer::blackout, Switch::off};
  if (view.slide && (key == "B" || key == ".")) return cmd::ShowLayer{Layer::blackout, Switch::on};
  return std::nullopt;
}

cmd::Open open_sample(const std::string& location) {
  if (location == "sample:coffee") return {location};  // colour quantisation is k-means alone
  OptionValues options = {{Setting::model, "gmm"}};
  if (location == "sample:faithful") {
    // This seed puts both centroids in one cloud. k-means then needs a few iterations, each worth watching.
    options.insert(options.end(),
                   {{Setting::scale, "standard"}, {Setting::init, "random"}, {Setting::seed, "4"}});
  } else if (location == "sample:quakes") {
    options.push_back({Setting::columns, "long,lat"});
  } else if (location == "sample:penguins") {
    options.push_back({Setting::scale, "standard"});
    options.push_back({Setting::columns, "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g"});
  }
  return {location, std::move(options)};
}

}  // namespace kstep
