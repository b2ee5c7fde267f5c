// The commands that choose a tool and change the data. The fit goes on from the present model, as a new run.
#include <cmath>

#include "app/document/forks.h"
#include "app/document/painting.h"
#include "app/workspace/handlers/handlers.h"
#include "engine/formats/builtin/generators.h"

namespace kstep {
namespace {

void take_painted_run(Workspace& workspace, const Run& run, bool on_blank_sheet, bool had_labels,
                      bool was_playing) {
  ViewState& state = workspace.view_state();
  const Tool tool = state.view().tool;
  state.view().probe.reset();
  const bool had_conditions = !workspace.job()->options.where.empty();
  RunSelection painted = with_painting(workspace.player().selection(), run, on_blank_sheet);
  painted.selected_rows = state.view().selected_rows;
  workspace.commit(painted);
  if (had_conditions && !run.job->options.left_out.empty())
    workspace.notifications().say(
        "The condition does not apply to painted points. Its rows stay left out until Fit all");
  state.set_tool(tool);
  if (had_labels) workspace.player().move(1);
  if (was_playing) workspace.player().play();
}

void require_paintable_view(const Workspace& workspace, size_t added_rows) {
  require_paintable(*workspace.job(), added_rows);
  if (!workspace.view().main_plane().is_fitted() || workspace.view().shows_matrix())
    throw InputError(
        "points are painted in the plane of the fitted columns. Choose those as the axes first.");
}

void paint(Workspace& workspace, BrushStroke stroke) {
  require_paintable_view(workspace, stroke.added.size());
  stroke.on_blank_sheet = workspace.view().blank == Blank::all && !stroke.erases;
  const Player& player = workspace.player();
  workspace.loader().start([&workspace, job = job_at_cursor(player.selection()), step = player.step(),
                            plane = workspace.view().main_pane().plane, stroke = std::move(stroke),
                            adapt = workspace.host().adapt_device,
                            was_playing = player.playing()](const Worker::Context& context) {
    context.reply([&workspace, step, was_playing, on_blank_sheet = stroke.on_blank_sheet,
                   run = painted_run(*job, *step->model, *plane, stroke, adapt, context.progress)] {
      if (!run) return workspace.notifications().say("There was no point there to erase");
      take_painted_run(workspace, *run, on_blank_sheet, step->labelling != nullptr, was_playing);
    });
  });
}

void apply(Workspace& workspace, const cmd::AddPoints& add) { paint(workspace, {add.places}); }

void apply(Workspace& workspace, const cmd::Spray& spray) {
  const Random random(workspace.job()->data().point_set()->size());
  BrushStroke stroke;
  for (uint64_t i = 0; i < spray.count; ++i) {
    const cmd::Place z = normal_pair(random, i);
    stroke.added.push_back({spray.centre[0] + z[0] * spray.standard_deviations[0],
                            spray.centre[1] + z[1] * spray.standard_deviations[1]});
  }
  paint(workspace, std::move(stroke));
}

void apply(Workspace& workspace, const cmd::Erase& erase) {
  // Data of one column has no second coordinate, so it is erased at any height.
  const auto is_under_eraser = [erase, flat = workspace.job()->data().d() == 1](const cmd::Place& point) {
    return std::ranges::any_of(erase.places, [&](const cmd::Place& place) {
      return std::hypot((point[0] - place[0]) / erase.radii[0],
                        flat ? 0 : (point[1] - place[1]) / erase.radii[1]) <= 1;
    });
  };
  paint(workspace, {.erases = is_under_eraser});
}

void apply(Workspace& workspace, const cmd::ChooseTool& choose) {
  ViewState& state = workspace.view_state();
  View& view = state.view();
  const Tool tool = cmd::is_on(choose.change, view.tool == choose.tool) ? choose.tool : Tool::pointer;
  if (is_brush(tool)) require_paintable_view(workspace, 0);
  if (tool == Tool::place) editable_plane(workspace);
  if (tool == Tool::merge) cluster_index(workspace, std::nullopt);  // it needs a selected cluster
  const bool stays_blank = view.blank == Blank::all && is_brush(tool);
  state.set_tool(tool);
  if (stays_blank) view.blank = Blank::all;
  if (tool != Tool::place) return;
  workspace.player().seek({0});
  state.deselect();
  view.picks = 0;
  view.blank = Blank::centres;
}

void apply(Workspace& workspace, const cmd::BlankSheet& /*command*/) {
  apply(workspace, cmd::ChooseTool{Tool::spray});
  workspace.player().pause();
  workspace.view_state().deselect();
  View& view = workspace.view_state().view();
  view.probe.reset();
  view.selected_rows = {};
  view.blank = Blank::all;
}

}  // namespace

void handle(Workspace& workspace, const PaintCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
