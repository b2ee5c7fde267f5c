// The commands that change the camera and the look. None of them touches a run.
#include <fmt/format.h>

#include <algorithm>

#include "app/workspace/handlers/handlers.h"
#include "engine/base/text.h"
#include "engine/formats/column_choice.h"

namespace kstep {
namespace {

// The camera's offset that puts `place` in the middle of the view.
std::array<double, 2> offset_of(const Plane& plane, const cmd::Place& place) {
  const std::array<double, 2> at = plane.coordinates_of(place);
  return {at[0] - plane.x.middle(), at[1] - plane.y.middle()};
}

void apply(Workspace& workspace, const cmd::Zoom& zoom) {
  const Pane& pane = workspace.view().main_pane();
  PaneCamera camera = pane.camera;
  camera.zoom = std::clamp(camera.zoom * zoom.factor, kLeastZoom, kMostZoom);
  // The anchor stays where it is on the screen.
  const std::array<double, 2> anchor = zoom.about ? offset_of(*pane.plane, *zoom.about) : camera.offset;
  for (size_t i = 0; i < 2; ++i)
    camera.offset[i] = anchor[i] + (camera.offset[i] - anchor[i]) * pane.camera.zoom / camera.zoom;
  workspace.view_state().set_camera(camera);
}

void apply(Workspace& workspace, const cmd::Pan& pan) {
  const Pane& pane = workspace.view().main_pane();
  PaneCamera camera = pane.camera;
  camera.offset[0] += pan.by[0] / pane.plane->x.step;
  camera.offset[1] += pan.by[1] / pane.plane->y.step;
  workspace.view_state().set_camera(camera);
}

void apply(Workspace& workspace, const cmd::LookAt& look) {
  const Pane& pane = workspace.view().main_pane();
  PaneCamera camera = pane.camera;
  camera.offset = offset_of(*pane.plane, look.place);
  workspace.view_state().set_camera(camera);
}

void apply(Workspace& workspace, const cmd::ZoomToData& /*command*/) {
  const Pane& pane = workspace.view().main_pane();
  workspace.view_state().reset_cameras();
  const Plane& shown = *pane.plane;
  const Dataset& data = workspace.job()->data();
  if (!shown.keeps_distances() || pane.cell) return;
  // Painting keeps the plane's region as it was, so painted points may lie beyond it.
  const Plane fitted = column_plane(data, static_cast<size_t>(shown.x.column),
                                    static_cast<size_t>(std::max(0, shown.y.column)));
  if (!shows_same_region(shown, fitted)) workspace.view_state().show_plane(std::make_shared<Plane>(fitted));
}

void apply(Workspace& workspace, const cmd::SetAspect& set) {
  PaneCamera camera = workspace.view().main_pane().camera;
  camera.aspect = set.aspect;
  workspace.view_state().set_camera(camera);
}

void apply(Workspace& workspace, const cmd::SetTheme& set) {
  ThemeKind& theme = workspace.view_state().view().theme;
  theme = set.theme.value_or(theme == ThemeKind::dark ? ThemeKind::light : ThemeKind::dark);
}

void apply(Workspace& workspace, const cmd::ShowLayer& show) {
  View& view = workspace.view_state().view();
  view.show(show.layer, cmd::is_on(show.change, view.shows(show.layer)));
  const Job* job = workspace.job();
  if (!view.shows(show.layer) || job == nullptr) return;
  if (show.layer == Layer::generator && !job->dataset->generator)
    workspace.notifications().say("Only generated Gaussians have true components to show");
  if (show.layer == Layer::spokes && job->data().n() > kMostSpokes)
    workspace.notifications().say("Lines to the centroids are for up to " + counted(kMostSpokes, "point"));
}

// From one cluster to twice the present k, and to at least 8 if there are that many points.
SweepScope scope_around(const Job& job) {
  constexpr size_t kLeastLastK = 8;
  return {.range = {1, std::min<size_t>({std::max(kLeastLastK, 2 * job.k()), job.data().n(), kMaxClusters})}};
}

void apply(Workspace& workspace, const cmd::ShowChart& show) {
  View& view = workspace.view_state().view();
  const bool is_shown = view.shows(Layer::plot) && view.pins_chart && workspace.shown_chart() == show.kind;
  const bool on = cmd::is_on(show.change, is_shown);
  if (on && runs_over_k(show.kind) && !workspace.sweep().exists())
    workspace.sweep().start(workspace.player().run().job, scope_around(*workspace.job()));
  view.chart = on ? show.kind : ChartKind::objective;
  view.pins_chart = on;
  if (on) view.show(Layer::plot, true);
}

void apply(Workspace& workspace, const cmd::SetTruth& set) {
  const Job& job = *workspace.job();
  ViewState& state = workspace.view_state();
  state.set_truth(set.column ? std::optional(find_column(job.data().table(), *set.column)) : std::nullopt,
                  job.dataset);
  if (set.column) state.view().colouring = Colouring::truth;
}

// A colouring that is switched off gives way to that by cluster.
void apply(Workspace& workspace, const cmd::ColourBy& colour) {
  View& view = workspace.view_state().view();
  const Colouring colouring =
      cmd::is_on(colour.change, view.colouring == colour.colouring) ? colour.colouring : Colouring::cluster;
  if (colouring == Colouring::truth && !view.truth)
    throw InputError("no classes are chosen. Choose a column as the truth first.");
  if (colouring == Colouring::responsibility && !view.selected)
    view.selected = workspace.player().step()->model->id(0);
  view.colouring = colouring;
}

void apply(Workspace& workspace, const cmd::ColourByColumn& colour) {
  const Job& job = *workspace.job();
  workspace.view_state().set_colour_column(find_column(job.data().table(), colour.column), job.dataset);
  workspace.view_state().view().colouring = Colouring::column;
}

}  // namespace

void handle(Workspace& workspace, const ViewCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
