// The commands that move through the open run, and those that set where it pauses.
#include <fmt/format.h>

#include <algorithm>

#include "app/workspace/handlers/handlers.h"
#include "engine/algorithms/algorithm.h"

namespace kstep {
namespace {

// While a start is shown pick by pick, each pick counts as a half-step.
void apply(Workspace& workspace, const cmd::StepBy& step) {
  int64_t half_steps = step.half_steps;
  size_t& shown_picks = workspace.view_state().view().picks;
  if (shown_picks > 0) {
    const auto k = static_cast<int64_t>(workspace.player().step()->model->k());
    const int64_t picks = std::max<int64_t>(1, static_cast<int64_t>(shown_picks) + half_steps);
    shown_picks = static_cast<size_t>(picks < k ? picks : 0);
    half_steps = std::max<int64_t>(0, picks - k);
  }
  workspace.player().move(half_steps);
}

void apply(Workspace& workspace, const cmd::Seek& seek) { workspace.player().seek({seek.position}); }

bool can_reach(const Run& run, Stage stage) {
  const auto begins_it = [&](size_t position) { return run.steps()[position]->stage == stage; };
  return std::ranges::count(stages_of(run.job->plan.settings->model), stage) > 0 ||
         std::ranges::any_of(run.timeline.stage_starts(), begins_it);
}

void apply(Workspace& workspace, const cmd::GoToIteration& go) {
  if (go.stage && !can_reach(workspace.player().run(), *go.stage)) {
    throw InputError(fmt::format("this run has no {} iterations. Choose another {}.",
                                 algorithm_of(*go.stage).titles().name, mention(Setting::model)));
  }
  const auto is_there = [go](const Step& step) {
    return go.stage.value_or(step.stage) == step.stage && (step.updates == go.iteration || step.ends_stage());
  };
  workspace.player().seek({cmd::Seek::kEnd, is_there});
}

void apply(Workspace& workspace, const cmd::Play& play) {
  Player& player = workspace.player();
  cmd::is_on(play.change, player.playing()) ? player.play(play.half_steps) : player.pause();
}

void apply(Workspace& workspace, const cmd::SetSpeed& speed) {
  workspace.player().set_speed(speed.half_steps_per_second);
}

void apply(Workspace& workspace, const cmd::ChangeSpeed& change) {
  const double now = workspace.player().speed();
  workspace.player().set_speed(change.faster
                                   ? *std::upper_bound(kSpeeds.begin(), kSpeeds.end() - 1, now)
                                   : *(std::lower_bound(kSpeeds.begin() + 1, kSpeeds.end(), now) - 1));
}

void apply(Workspace& workspace, const cmd::RunToBreakpoint& run) {
  if (!run.backwards && workspace.player().at_end())
    workspace.notifications().say("The run has ended. Shift+B runs back to a breakpoint");
  workspace.player().run_to_breakpoint(run.backwards);
}

void apply(Workspace& workspace, const cmd::ShowEvent& event) {
  Player& player = workspace.player();
  if (event.position >= player.steps().size())
    throw InputError(fmt::format("half-step {} has not been taken. The latest is {}.", event.position,
                                 player.steps().size() - 1));
  player.seek({event.position});
  const Step& step = *player.step();
  if (!event.cluster && step.events.empty()) return;
  View& view = workspace.view_state().view();
  view.selected =
      event.cluster ? step.model->id(cluster_index(workspace, *event.cluster)) : step.events[0].cluster;
  view.rings_members = true;
  player.set_hit({});  // its message would cover the rows
}

// There is one breakpoint of each kind, but any number of rows may be watched.
void apply(Workspace& workspace, const cmd::SetBreakpoint& set) {
  std::vector<Breakpoint> breakpoints = workspace.document().breakpoints();
  const Breakpoint& wanted = set.breakpoint;
  const bool is_row = wanted.kind == Breakpoint::Kind::row;
  const bool on = cmd::is_on(set.change, std::ranges::count(breakpoints, wanted) > 0);
  if (on && is_row) require_point(static_cast<uint64_t>(wanted.value), workspace.job()->data());
  std::erase_if(breakpoints,
                [&](const Breakpoint& each) { return is_row ? each == wanted : each.kind == wanted.kind; });
  if (on) breakpoints.push_back(wanted);
  workspace.document().set_breakpoints(std::move(breakpoints));
}

void apply(Workspace& workspace, const cmd::ClearBreakpoints& /*command*/) {
  workspace.document().set_breakpoints({});
}

void apply(Workspace& workspace, const cmd::WatchProbe& /*command*/) {
  const std::optional<uint64_t>& row = workspace.view().probe;
  if (!row) throw InputError("no point is chosen. Click one first.");
  apply(workspace,
        cmd::SetBreakpoint{{Breakpoint::Kind::row, static_cast<double>(*row)}, cmd::Switch::toggle});
}

}  // namespace

void handle(Workspace& workspace, const PlaybackCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

void handle(Workspace& workspace, const BreakpointCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
