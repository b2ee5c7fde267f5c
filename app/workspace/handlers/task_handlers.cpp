// The commands that tell, answer, cancel and dismiss, and those that are passed on to the host.
#include "app/workspace/handlers/handlers.h"

namespace kstep {
namespace {

// Whether Esc has something to stop. A save is not among those things.
bool has_work_to_stop(const Workspace& workspace) {
  return workspace.is_computing() || workspace.tasks().exporting() || workspace.player().playing() ||
         (workspace.lesson() && workspace.lesson()->busy());
}

void stop_work(Workspace& workspace) {
  Tasks& tasks = workspace.tasks();
  if (tasks.exporting() || tasks.busy(TaskKind::load)) tasks.count_interruption();
  if (tasks.exporting()) workspace.notifications().say("The export was cancelled");
  tasks.set_host_progress(std::nullopt);
  tasks.cancel(TaskKind::export_file);
  workspace.stop_computing();
}

void apply(Workspace& workspace, const cmd::Say& say) { workspace.notifications().say(say.text); }

void apply(Workspace& workspace, const cmd::Answer& answer) {
  if (!workspace.notifications().question()) return;
  answer.yes ? workspace.notifications().answer(true) : workspace.loader().cancel();
}

// A save is cancelled only if nothing else could be meant.
void apply(Workspace& workspace, const cmd::Cancel& /*command*/) {
  if (!has_work_to_stop(workspace) && workspace.tasks().cancel(TaskKind::save)) {
    workspace.tasks().count_interruption();
    workspace.notifications().say("The save was cancelled");
  }
  stop_work(workspace);
}

// One thing at a time, from what lies on top down to the selection.
void apply(Workspace& workspace, const cmd::Dismiss& /*command*/) {
  ViewState& state = workspace.view_state();
  View& view = state.view();
  if (workspace.notifications().question()) {
    workspace.loader().cancel();
  } else if (const std::optional<Layer> modal_layer = view.modal_layer()) {
    view.show(*modal_layer, false);
  } else if (state.draft()) {
    state.set_draft(nullptr);
  } else if (workspace.notifications().problem()) {
    workspace.notifications().clear_problem();
  } else if (has_work_to_stop(workspace)) {
    stop_work(workspace);
  } else if (workspace.player().hit()) {
    workspace.player().set_hit({});
  } else if (workspace.autosaver().offer()) {
    workspace.autosaver().withdraw_offer();
  } else if (view.tool != Tool::pointer || view.picks > 0) {
    state.set_tool(Tool::pointer);
    view.picks = 0;
  } else if (view.marked_finding) {
    view.marked_finding.reset();
  } else if (view.probe) {
    view.probe.reset();
  } else if (!view.selected_rows.empty()) {
    view.selected_rows = {};
  } else {
    state.deselect();
  }
}

}  // namespace

void handle(Workspace& workspace, const TaskCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

void handle(Workspace& workspace, const HostCommand& command) {
  if (!workspace.host().execute) throw InputError("this command needs a window, or kstep render.");
  workspace.host().execute(command);
}

}  // namespace kstep
