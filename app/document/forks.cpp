// How an edit or a change of settings makes another run from the one at the cursor.
#include "app/document/forks.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/document/fork_decision.h"
#include "app/document/run_list.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// Whether nothing has been done with a run since it was made, beyond showing the effect of an edit.
bool is_fresh(const Run& run) {
  if (run.diagnosis) return false;
  const size_t own = run.steps().size() - run.fork_position;
  return own == 1 || (own == 2 && (run.steps()[run.fork_position]->phase == Phase::edit ||
                                   run.steps().back()->phase == Phase::start));
}

CursorOn cursor_on(const RunSelection& selection) {
  const Step& step = *selection.step();
  if (step.phase == Phase::edit || !step.labelling) return CursorOn::edit_or_start;
  if (selection.run->steps()[selection.cursor - 1]->phase == Phase::edit) return CursorOn::after_edit;
  return step.phase == Phase::start ? CursorOn::stage_start : CursorOn::other_step;
}

// A decision, with its position made absolute.
struct Fork {
  size_t position;
  ForkDecision decision;
};

Fork fork_for(Change change, const RunSelection& selection) {
  const Run& run = *selection.run;
  const ForkDecision decision =
      decide_fork(change, {.cursor_on = cursor_on(selection),
                           .run_is_fresh = selection.cursor >= run.fork_position && is_fresh(run),
                           .at_tip = selection.cursor + 1 == run.steps().size() && !run.is_live(),
                           .at_end = selection.step()->is_last()});
  return {static_cast<size_t>(static_cast<ptrdiff_t>(selection.cursor) + decision.position_from_cursor),
          decision};
}

// Appends `words` to a list of edits, unless the list already ends with them.
std::string joined(const std::string& earlier, const std::string& words) {
  const std::string list = "; " + earlier + "; ";
  if (words.empty() || list.ends_with("; " + words + "; ")) return earlier;
  return earlier.empty() ? words : earlier + "; " + words;
}

// The steps that a fork shares. If an edit follows a step that ended its stage, the stage goes on in the new
// run, so that step is replaced by a copy that does not stop.
Timeline shared_steps(const Run& run, size_t position, const Step& next) {
  if (next.phase != Phase::edit || !run.steps()[position - 1]->ends_stage())
    return run.timeline.prefix(position);
  Timeline past = run.timeline.prefix(position - 1);
  past.extend(step_without_stop(*run.steps()[position - 1]));
  return past;
}

// The description of a run that replaces `parent`: the old one, with the new step's edits added.
std::string merged_description(const Run& parent, const Step& step) {
  if (!is_fresh(parent) || step.edit.empty()) return parent.description;
  const std::string& earlier = parent.steps()[parent.fork_position]->edit;
  const bool names_earlier =
      !earlier.empty() && parent.description.ends_with(earlier) && step.edit.starts_with(earlier);
  return names_earlier ? parent.description + step.edit.substr(earlier.size())
                       : joined(parent.description, step.edit);
}

// The names for a fork that goes on with `model`. A cluster that an edit adds may get the id of one that was
// deleted, and must not get its name too.
ClusterNames inherited_names(const RunSelection& selection, const Model& model) {
  ClusterNames names = selection.run->cluster_names;
  std::erase_if(names, [&](const auto& entry) {
    return model.index_of(entry.first) && !selection.step()->model->index_of(entry.first);
  });
  return names;
}

// Makes the run that has `step` at the fork's position, and selects it. It is not repeatable until the caller
// says so.
RunSelection forked(RunSelection selection, const Fork& fork, StepPtr step, std::shared_ptr<const Job> job) {
  const RunPtr parent = selection.run;
  const auto run =
      std::make_shared<Run>(Run{.job = std::move(job),
                                .plane = parent->plane,
                                .timeline = shared_steps(*parent, fork.position, *step),
                                .repeatable = false,
                                .cluster_names = inherited_names(selection, *step->model),
                                .hits = {parent->hits.begin(), parent->hits.lower_bound(fork.position)},
                                .expected_models = {parent->expected_models.begin(),
                                                    parent->expected_models.lower_bound(fork.position)}});
  if (fork.decision.replaces_run) {
    run->number = parent->number;
    run->origin = parent->origin;
    run->description = merged_description(*parent, *step);
    run->fork_position = std::min(parent->fork_position, fork.position);
    run->diagnosis = parent->diagnosis;
    std::ranges::replace(selection.runs, parent, run);
  } else {
    run->number = next_run_number(selection);
    run->origin = RunOrigin::fork;
    run->description = fmt::format("from run {}: {}", parent->number, step->edit);
    run->fork_position = fork.position;
    selection.runs.push_back(run);
  }
  run->timeline.extend(std::move(step));
  selection.run = run;
  selection.cursor = fork.position;
  return selection;
}

StepPtr edit_step(const RunSelection& selection, const Fork& fork, Model model, Settings settings,
                  const std::string& words) {
  const bool merges = fork.position <= selection.cursor;
  const Step& base = *selection.run->steps()[std::min(fork.position, selection.cursor)];
  require_size(model.k(), model.d, settings);
  // If the stage goes on, so does its count of iterations. Its limit is raised to count from here.
  const bool same_stage = algorithm_of(base.stage).fits(model) &&
                          (!model.is_mixture() || settings.covariance == base.settings->covariance);
  if (same_stage) {
    int& limit = settings.limits(base.stage).max_updates;
    limit = std::min(limit + base.updates, kMostUpdates);
  }
  return edited_step(base, std::move(model), std::make_shared<Settings>(std::move(settings)),
                     joined(merges ? base.edit : "", words), selection.run->job->data());
}

Change kind_of_change(const Step& step, const Settings& old, const Settings& now) {
  const Settings& used = *step.settings;
  if (step.model->is_mixture() &&
      (used.model != now.model || used.covariance != now.covariance || used.reg != now.reg))
    return Change::mixture;
  return old.model == now.model ? Change::settings : Change::model_kind;
}

// Whether a fit from the start under the new settings would pass through the same steps, up to `step`.
bool has_same_past(const Job& job, const Step& step, const Settings& old) {
  const Settings& now = *job.plan.settings;
  if (job.plan.starts.size() > 1 || job.plan.refines) return false;
  return !step.labelling || (step.stage == stages_of(old.model).front() &&
                             old.limits(step.stage) == now.limits(step.stage) && old.empty == now.empty);
}

}  // namespace

std::shared_ptr<const Job> job_at_cursor(const RunSelection& selection) {
  const std::shared_ptr<const Job>& job = selection.run->job;
  if (!selection.step()->model->is_mixture()) return job;
  const Settings& used = *selection.step()->settings;
  Settings settings = *job->plan.settings;
  settings.model = used.model;
  settings.covariance = used.covariance;
  settings.reg = used.reg;
  if (settings == *job->plan.settings) return job;
  auto earlier = std::make_shared<Job>(*job);
  earlier->options.model = used.model;
  earlier->options.covariance = used.covariance;
  earlier->options.reg = used.reg;
  earlier->plan.settings = std::make_shared<Settings>(settings);
  return earlier;
}

StepPtr draft_edit(const RunSelection& selection, Model model, const std::string& words) {
  return edit_step(selection, fork_for(Change::edit, selection), std::move(model),
                   *job_at_cursor(selection)->plan.settings, words);
}

RunSelection with_edit(RunSelection selection, Model model, const std::string& words) {
  const Fork fork = fork_for(Change::edit, selection);
  StepPtr step = draft_edit(selection, std::move(model), words);
  std::shared_ptr<const Job> job = job_at_cursor(selection);
  return forked(std::move(selection), fork, std::move(step), std::move(job));
}

RunSelection with_circles_of(RunSelection selection, const std::shared_ptr<const Job>& job) {
  selection.cursor = 0;
  const std::optional<double>& circles = job->options.circles;
  const Model means = selection.step()->model->centres();
  const Fork fork = fork_for(Change::edit, selection);
  StepPtr step = edit_step(selection, fork, circles ? with_circles(means, *circles, job->data()) : means,
                           *job->plan.settings, circles ? "EM from circles" : "EM after k-means");
  return forked(std::move(selection), fork, std::move(step), job);
}

RunSelection with_more_iterations(RunSelection selection, int iterations) {
  const Fork fork = fork_for(Change::keep_going, selection);
  const StepPtr here = selection.step();
  const std::shared_ptr<const Job> job = selection.run->job;
  Settings settings = *here->settings;
  StageLimits& limits = settings.limits(here->stage);
  limits.max_updates = std::min(here->updates + iterations, kMostUpdates);
  if (here->converged()) limits.rules = {StopRule()};
  StepPtr step = step_with_settings(*here, std::make_shared<Settings>(settings),
                                    joined(here->edit, "kept going"), job->data());
  return forked(std::move(selection), fork, std::move(step), job);
}

RunSelection with_repairs(RunSelection selection, const std::vector<StepPtr>& steps, size_t known) {
  const auto first_move = std::find_if(steps.begin() + static_cast<ptrdiff_t>(known), steps.end(),
                                       [](const StepPtr& step) { return step->repair != nullptr; });
  const RunPtr parent = selection.run;
  selection.run =
      std::make_shared<Run>(Run{.number = next_run_number(selection),
                                .job = parent->job,
                                .plane = parent->plane,
                                .timeline = Timeline(steps),
                                .origin = RunOrigin::fork,
                                .description = fmt::format("from run {}: refined", parent->number),
                                .fork_position = known,
                                .repeatable = false,
                                .cluster_names = parent->cluster_names,
                                .hits = parent->hits});
  selection.runs.push_back(selection.run);
  selection.cursor = static_cast<size_t>(first_move - steps.begin()) - 1;
  return selection;
}

std::string describe_change(const Settings& old, const Settings& now) {
  std::vector<std::string> parts;
  if (old.model != now.model) {
    const std::vector<Stage>& stages = stages_of(now.model);
    const std::string& first = algorithm_of(stages.front()).titles().name;
    parts.push_back(stages.size() == 1 ? first + " alone"
                                       : algorithm_of(stages.back()).titles().name + " after " + first);
  }
  if (old.covariance != now.covariance)
    parts.push_back(name_of(now.covariance, kCovarianceNames) + " covariance");
  if (old.reg != now.reg) parts.push_back("regularisation " + shortest(now.reg));
  if (old.empty != now.empty)
    parts.emplace_back(now.empty == EmptyPolicy::keep ? "empty clusters stay" : "empty clusters move");
  for (const Stage stage : stages_of(now.model)) {
    const StageLimits& limits = now.limits(stage);
    if (old.limits(stage).rules != limits.rules) {
      for (const StopRule& rule : limits.rules) parts.push_back("stop rule " + rule.text());
    }
    if (old.limits(stage).max_updates != limits.max_updates)
      parts.push_back(fmt::format("limit {}", limits.max_updates));
  }
  return join(parts, ", ");
}

RunSelection with_settings(RunSelection selection, const std::shared_ptr<const Job>& job) {
  const Settings old = *job_at_cursor(selection)->plan.settings;
  const Settings& now = *job->plan.settings;
  const std::string words = describe_change(old, now);
  const StepPtr here = selection.step();
  require_size(here->model->k(), here->model->d, now);
  const Fork fork = fork_for(kind_of_change(*here, old, now), selection);
  if (fork.decision.is_edit) {
    const bool stays_mixture = algorithm_of(now.final_stage()).fits(*here->model);
    StepPtr step =
        edit_step(selection, fork, stays_mixture ? *here->model : here->model->centres(), now, words);
    return forked(std::move(selection), fork, std::move(step), job);
  }
  const Step& base = *selection.run->steps()[fork.position];
  const bool repeatable = selection.run->repeatable && has_same_past(*job, base, old);
  // New settings for a run that has not begun are not worth a mark on its timeline.
  const bool unmarked = fork.position == 0 && fork.decision.replaces_run;
  StepPtr step =
      step_with_settings(base, job->plan.settings, joined(base.edit, unmarked ? "" : words), job->data());
  selection = forked(std::move(selection), fork, std::move(step), job);
  selection.run->repeatable = repeatable;
  return selection;
}

}  // namespace kstep
