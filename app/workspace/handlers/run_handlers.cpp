// The commands that start runs and choose among them.
#include <fmt/format.h>

#include <algorithm>

#include "app/document/forks.h"
#include "app/document/naming.h"
#include "app/workspace/handlers/handlers.h"

namespace kstep {
namespace {

// Circles need a mixture, so the one that was asked for last wins. The mixture stays when the circles go.
void reconcile_circles(FitOptions& options, const FitOptions& earlier, const cmd::Set& set) {
  const auto gives = [&](Setting setting) {
    return std::ranges::count(set.options, setting, &OptionValue::setting) > 0;
  };
  if (!gives(Setting::model) && options.circles != earlier.circles) options.model = ModelKind::gmm;
  if (!gives(Setting::circles) && options.model == ModelKind::kmeans) options.circles.reset();
}

void apply(Workspace& workspace, const cmd::Set& set) {
  const FitOptions& asked = workspace.loader().options();
  const Job* job = workspace.job();
  if (asked.source.location.empty()) throw no_data_error();
  FitOptions options = asked;
  apply_options(options, set.options);
  if (options.init != asked.init && job != nullptr && asked == job->options) {
    // A start that lists its centroids brings its own k. Any other keeps what the last start brought.
    const bool gives_k = options.start_gives_centroids();
    options = options.starts_from_file() ? asked : job->spelled_out();
    if (gives_k) options.k.reset();
    apply_options(options, set.options);
  }
  reconcile_circles(options, asked, set);
  // An edit may have changed the number of clusters, and then asking for the job's own k is a change too.
  const bool other_k = job != nullptr &&
                       std::ranges::count(set.options, Setting::k, &OptionValue::setting) > 0 &&
                       options.k != workspace.player().step()->model->k();
  if (options != asked || job == nullptr || other_k)
    workspace.loader().change_options(std::move(options), other_k);
}

void apply(Workspace& workspace, const cmd::Reseed& /*command*/) {
  const FitOptions& asked = workspace.loader().options();
  const Job* job = workspace.job();
  cmd::Set set{{{Setting::seed, std::to_string(asked.seed + 1)}}};
  // What the open run has is kept, unless other options are already on their way.
  if (job != nullptr && asked == job->options) {
    if (job->plan.starts[0].method > Start::Method::farthest)
      set.options.push_back({Setting::init, kStartNames[0]});
    const size_t k = workspace.player().step()->model->k();
    if (k != job->k()) set.options.push_back({Setting::k, std::to_string(k)});
  }
  apply(workspace, set);
}

void apply(Workspace& workspace, const cmd::KeepGoing& more) {
  const Step& step = *workspace.player().step();
  if (!step.ends_stage()) throw InputError("nothing has stopped at this step. Go to the end first.");
  workspace.commit(with_more_iterations(workspace.player().selection(),
                                        more.iterations.value_or(step.converged() ? 50 : 300)));
  workspace.player().run_to_breakpoint(false);
}

RunPtr chosen_run(const RunSelection& selection, const cmd::RunChoice& choice) {
  const std::vector<RunPtr>& runs = selection.runs;
  if (const auto* direction = std::get_if<cmd::Direction>(&choice)) {
    const auto open = static_cast<size_t>(std::ranges::find(runs, selection.run) - runs.begin());
    return runs[(open + (*direction == cmd::Direction::next ? 1 : runs.size() - 1)) % runs.size()];
  }
  const size_t number = std::get<size_t>(choice);
  const auto found = std::ranges::find(runs, number, &Run::number);
  if (found != runs.end()) return *found;
  throw InputError(fmt::format("there is no run {}. The first is {} and the last {}.", number,
                               runs.front()->number, runs.back()->number));
}

// Opens `run` at the same half-step, or at its end if the cursor was at an end.
RunSelection switched_to(RunSelection selection, const RunPtr& run) {
  const size_t last = run->steps().size() - 1;
  selection.cursor = selection.step()->is_last() ? last : std::min(selection.cursor, last);
  if (selection.compared == run) selection.compared = selection.run;
  if (selection.compared && selection.compared->job->dataset != run->job->dataset)
    selection.compared = nullptr;
  selection.run = run;
  return selection;
}

void apply(Workspace& workspace, const cmd::SwitchRun& command) {
  const RunSelection selection = workspace.player().selection();
  workspace.select_run(switched_to(selection, chosen_run(selection, command.run)));
}

void apply(Workspace& workspace, const cmd::Compare& compare) {
  const RunSelection selection = workspace.player().selection();
  if (!cmd::is_on(compare.change, selection.compared != nullptr)) return workspace.compare_with(nullptr);
  const RunPtr other = chosen_run(selection, compare.run);
  if (other == selection.run)
    throw InputError(
        "a run cannot be compared with itself. Move a centroid, or press R for a new start, to make "
        "another.");
  if (other->job->dataset != selection.run->job->dataset) {
    throw InputError(fmt::format(
        "run {} has other points, columns or scale, so it cannot share this view. Choose another.",
        other->number));
  }
  workspace.compare_with(other);
}

void apply(Workspace& workspace, const cmd::DropRun& drop) {
  RunSelection selection = workspace.player().selection();
  const RunPtr dropped = drop.run ? chosen_run(selection, *drop.run) : selection.run;
  if (selection.runs.size() == 1)
    throw InputError("the only run cannot be dropped. Press R for a new start first.");
  if (dropped == selection.run)
    selection = switched_to(selection, chosen_run(selection, cmd::Direction::previous));
  if (dropped == selection.compared) selection.compared = nullptr;
  std::erase(selection.runs, dropped);
  workspace.commit(selection);
}

void apply(Workspace& workspace, const cmd::Sweep& sweep) {
  workspace.sweep().start(workspace.player().run().job, sweep.scope);
  ChartKind& chart = workspace.view_state().view().chart;
  if (!runs_over_k(chart)) chart = ChartKind::sweep;
}

void apply(Workspace& workspace, const cmd::NameCluster& command) {
  const Player& player = workspace.player();
  const size_t id = player.step()->model->id(cluster_index(workspace, command.cluster));
  const RunSelection named = with_cluster_name(player.selection(), id, command.name);
  if (named.run->cluster_names == player.run().cluster_names) return;
  workspace.watch().add_copy(player.selection().run, named.run);
  workspace.commit(named);
}

void go_back_to(Workspace& workspace, std::optional<RunSelection> selection, const char* verb) {
  if (!selection) return workspace.notifications().say(fmt::format("There is nothing to {}", verb));
  const Run& left = workspace.player().run();
  const bool renames =
      left.number == selection->run->number && left.cluster_names != selection->run->cluster_names;
  // A name belongs to no step, so the user stays where they are, if the other copy of the run reaches so far.
  if (const size_t cursor = workspace.player().cursor(); renames && cursor < selection->run->steps().size())
    selection->cursor = cursor;
  workspace.select_run(*selection);
  workspace.player().step_past_edit();
  if (renames) workspace.notifications().say("A cluster has its other name again");
}

void apply(Workspace& workspace, const cmd::Undo& /*command*/) {
  go_back_to(workspace, workspace.document().undo(workspace.history_entry()), "undo");
}

void apply(Workspace& workspace, const cmd::Redo& /*command*/) {
  go_back_to(workspace, workspace.document().redo(workspace.history_entry()), "redo");
}

// Whether the run's first step is an unedited k-means++ start with k centroids.
bool has_picks(const Run& run, size_t k) {
  if (run.origin == RunOrigin::painting || run.origin == RunOrigin::trace) return false;
  const Step& start = *run.steps()[0];
  return run.job->plan.starts[0].method == Start::Method::kmeans_plus_plus && start.edit.empty() &&
         start.model->is_mixture() == run.job->options.circles.has_value() && start.model->k() == k &&
         (run.steps().size() > 1 || run.repeatable);
}

void apply(Workspace& workspace, const cmd::ShowPicks& command) {
  const Run& run = workspace.player().run();
  const size_t k = workspace.player().step()->model->k();
  if (k == 1)
    throw InputError("one centroid is picked at random, so there is nothing to show. Add another first.");
  if (!has_picks(run, k)) {
    FitOptions options = run.job->spelled_out();
    options.init = kStartNames[0];
    options.k = k;
    options.restarts = 1;
    workspace.loader().change_options(std::move(options), true);
    return workspace.loader().defer({command, workspace.command_source()});
  }
  workspace.player().seek({0});
  workspace.view_state().set_tool(Tool::pointer);
  workspace.view_state().view().picks = 1;
}

}  // namespace

void handle(Workspace& workspace, const RunCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
