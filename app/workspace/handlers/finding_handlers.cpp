// The commands that show what is wrong with a run, and repair it.
#include <fmt/format.h>

#include <algorithm>

#include "app/document/forks.h"
#include "app/workspace/handlers/handlers.h"
#include "engine/algorithms/repair/repairer.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

std::shared_ptr<const Finding> chosen_finding(const Workspace& workspace, const cmd::FindingChoice& choice) {
  const Findings list = workspace.findings().list();
  if (!list) {
    throw InputError(workspace.findings().pending()
                         ? "the run is still being examined. Try again in a moment."
                         : "only a run that has ended has findings. Go to its end first.");
  }
  if (list->empty()) throw InputError("nothing was found to be wrong with this run.");
  if (const auto* kind = std::get_if<FindingKind>(&choice)) {
    const auto found = std::ranges::find(*list, *kind, &Finding::kind);
    if (found != list->end()) return {list, &*found};
    throw InputError(fmt::format("this run has no finding of the kind {}. Its first is {}.",
                                 name_of(*kind, kFindingNames), name_of(list->front().kind, kFindingNames)));
  }
  const size_t number = std::get<size_t>(choice);
  if (number <= list->size()) return {list, &(*list)[number - 1]};
  throw InputError(
      fmt::format("there is no finding {}: this run has {}.", number, counted(list->size(), "finding")));
}

void mark(Workspace& workspace, std::shared_ptr<const Finding> finding) {
  workspace.player().seek({cmd::Seek::kEnd});
  workspace.view_state().deselect();
  workspace.view_state().view().marked_finding = std::move(finding);
}

void apply(Workspace& workspace, const cmd::MarkFinding& command) {
  if (command.finding) return mark(workspace, chosen_finding(workspace, *command.finding));
  workspace.view_state().view().marked_finding.reset();
}

// After the last finding it marks none.
void apply(Workspace& workspace, const cmd::MarkNextFinding& /*command*/) {
  const std::shared_ptr<const Finding> first = chosen_finding(workspace, size_t{1});
  const std::vector<Finding>& list = *workspace.findings().list();
  const auto marked =
      std::ranges::find(list, workspace.view().marked_finding.get(), [](const Finding& f) { return &f; });
  if (marked == list.end()) return mark(workspace, first);
  mark(workspace, marked + 1 == list.end() ? nullptr : std::shared_ptr<const Finding>(first, &*(marked + 1)));
}

void take_refinement(Workspace& workspace, const std::vector<StepPtr>& steps, size_t known,
                     CommandSource source) {
  const auto is_move = [](const StepPtr& step) { return step->repair != nullptr; };
  const auto moves = static_cast<uint64_t>(
      std::count_if(steps.begin() + static_cast<ptrdiff_t>(known), steps.end(), is_move));
  if (moves == 0) {
    workspace.player().seek({cmd::Seek::kEnd});
    return workspace.notifications().say(
        has_settled(*steps.back(), workspace.job()->data())
            ? "No move that was tried improves this fit"
            : "The run has not settled, so it was not refined. Keep going first");
  }
  workspace.view_state().deselect();
  workspace.commit(with_repairs(workspace.player().selection(), steps, known));
  if (source == CommandSource::user) {
    workspace.player().play();
  } else {
    workspace.player().move(1);
  }
  if (source != CommandSource::lesson) workspace.notifications().say("Refined in " + counted(moves, "move"));
}

// The whole refinement is computed first, so that the user learns at once whether anything helps.
void apply(Workspace& workspace, const cmd::Refine& /*command*/) {
  const Run& run = workspace.player().run();
  if (run.is_live())
    throw InputError("only a run that has ended can be refined. Run the program to its end, or end it.");
  workspace.loader().start([&workspace, job = run.job, steps = run.steps(),
                            source = workspace.command_source()](const Worker::Context& context) mutable {
    const Stopwatch watch;
    ComputeContext compute(job->dataset);
    FitContext fit_context = compute.fit_context(context.progress);
    const size_t known = steps.size();
    const StepPtr tip = steps.back();
    steps.pop_back();
    run_on(tip, job->plan.settings.get(), fit_context, [&](const StepPtr& step) {
      require_room_to_keep(steps.size(), *step);
      steps.push_back(step);
      return false;
    });
    context.reply([&workspace, steps = std::move(steps), known, source, ms = watch.elapsed_ms()] {
      take_refinement(workspace, steps, known, source);
      workspace.document().add_compute_time(ms);
    });
  });
}

// The remedy's values for a setting that may be repeated are added to those that the job has.
cmd::Set set_for(const RemedyAction& action, const FitOptions& options) {
  cmd::Set set;
  for (const OptionValue& value : values_of(options)) {
    const bool repeats = value.setting == Setting::missing || value.setting == Setting::exclude ||
                         value.setting == Setting::transform;
    if (repeats && std::ranges::count(action.options, value.setting, &OptionValue::setting) > 0)
      set.options.push_back(value);
  }
  set.options.insert(set.options.end(), action.options.begin(), action.options.end());
  return set;
}

void apply(Workspace& workspace, const cmd::ApplyRemedy& command) {
  const std::shared_ptr<const Finding>& marked = workspace.view().marked_finding;
  const std::shared_ptr<const Finding> finding =
      !command.finding && marked ? marked : chosen_finding(workspace, command.finding.value_or(size_t{1}));
  if (finding->actions.empty()) throw InputError("kstep cannot mend this by itself. " + finding->remedy);
  if (command.action >= finding->actions.size()) throw InputError("this finding has only one remedy.");
  const RemedyAction& action = finding->actions[command.action];
  if (action.refines) return apply(workspace, cmd::Refine{});
  Player& player = workspace.player();
  const CommandSource source = workspace.command_source();
  if (action.more_iterations > 0) {
    player.seek({cmd::Seek::kEnd});
    workspace.commit(with_more_iterations(player.selection(), action.more_iterations));
  } else {
    // A change of the regularisation forks the run at the cursor, so that goes to where EM began.
    if (finding->kind == FindingKind::reg_dominates)
      player.seek({player.run().timeline.stage_starts().back()});
    workspace.execute(set_for(action, workspace.loader().options()), source);
  }
  workspace.execute(cmd::Seek{cmd::Seek::kEnd}, source);
}

}  // namespace

void handle(Workspace& workspace, const FindingCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
