// How an edit or a change of settings makes another run.
#include "app/document/runs.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

std::string origin_of(const Job& job, size_t restart) {
  const char* const methods[] = {"k-means++",   "random rows", "farthest first", "first rows",
                                 "spaced rows", "chosen rows", "from a file"};
  const Start::Method method = job.plan.starts[restart].method;
  std::string origin = methods[static_cast<size_t>(method)];
  if (method <= Start::Method::farthest) origin += fmt::format(", seed {}", job.options.seed);
  return job.plan.starts.size() > 1 ? fmt::format("{}, restart {}", origin, restart + 1) : origin;
}

size_t next_number(const RunSelection& selection) {
  size_t highest = 0;
  for (const RunPtr& run : selection.runs) highest = std::max(highest, run->number);
  return highest + 1;
}

// Whether nothing has been done with a run since it was made, beyond showing the effect of an edit.
bool is_fresh(const Run& run) {
  if (run.diagnosis) return false;
  const size_t own = run.steps().size() - run.own_from;
  return own == 1 || (own == 2 && (run.steps()[run.own_from]->phase == Phase::edit ||
                                   run.steps().back()->phase == Phase::start));
}

// Edits that follow one another make one step, so this is the position of the latest if nothing has come of
// it.
std::optional<size_t> open_edit(const RunSelection& selection) {
  const std::vector<StepPtr>& steps = selection.run->steps();
  const size_t at = selection.cursor;
  if (steps[at]->phase == Phase::edit || !steps[at]->labelling) return at;
  return steps[at - 1]->phase == Phase::edit ? std::optional(at - 1) : std::nullopt;
}

std::string joined(const std::string& earlier, const std::string& words) {
  const std::string list = "; " + earlier + "; ";
  if (words.empty() || list.ends_with("; " + words + "; ")) return earlier;
  return earlier.empty() ? words : earlier + "; " + words;
}

// The steps before `position`. If an edit is to follow one that ended a stage, in the new run that stage goes
// on.
Timeline past_of(const Run& run, size_t position, const Step& next) {
  if (next.phase != Phase::edit || !run.steps()[position - 1]->ends_stage())
    return run.timeline.prefix(position);
  Timeline past = run.timeline.prefix(position - 1);
  const auto twin = std::make_shared<Step>(*run.steps()[position - 1]);
  twin->stop_reason = StopReason::none;
  past.extend(twin);
  return past;
}

// Goes on from `step`, in the place of the present run's steps from `position` on. With `supersedes`, that
// run has nothing more to show, and the new one takes its number.
RunSelection forked(RunSelection selection, size_t position, StepPtr step, bool supersedes) {
  const RunPtr parent = selection.run;
  const auto run =
      std::make_shared<Run>(Run{parent->number, parent->job, parent->plane, past_of(*parent, position, *step),
                                parent->origin, std::min(parent->own_from, position), parent->repeatable});
  run->hits = {parent->hits.begin(), parent->hits.lower_bound(position)};
  run->expected_models = {parent->expected_models.begin(), parent->expected_models.lower_bound(position)};
  if (supersedes) run->diagnosis = parent->diagnosis;
  const std::string& earlier = parent->steps()[parent->own_from]->edit;
  if (!supersedes) {
    run->number = next_number(selection);
    run->own_from = position;
    run->origin = fmt::format("from run {}: {}", parent->number, step->edit);
  } else if (is_fresh(*parent) && !step->edit.empty()) {
    const bool names_it =
        !earlier.empty() && run->origin.ends_with(earlier) && step->edit.starts_with(earlier);
    run->origin =
        names_it ? run->origin + step->edit.substr(earlier.size()) : joined(run->origin, step->edit);
  }
  run->timeline.extend(std::move(step));
  if (supersedes) {
    std::ranges::replace(selection.runs, parent, run);
  } else {
    selection.runs.push_back(run);
  }
  selection.run = run;
  selection.cursor = position;
  return selection;
}

// The run's job, but with the kind of mixture that it had at the cursor, which may lie before a change of
// that.
std::shared_ptr<const Job> job_at_cursor(const RunSelection& selection) {
  const Settings& used = *selection.step()->settings;
  Settings settings = *selection.run->job->plan.settings;
  if (selection.step()->stage == Stage::em)
    std::tie(settings.model, settings.covariance, settings.reg) =
        std::tie(used.model, used.covariance, used.reg);
  if (settings == *selection.run->job->plan.settings) return selection.run->job;
  auto job = std::make_shared<Job>(*selection.run->job);
  std::tie(job->options.model, job->options.covariance, job->options.reg) =
      std::tie(used.model, used.covariance, used.reg);
  job->plan.settings = std::make_shared<Settings>(settings);
  return job;
}

void drop_if_untouched(RunSelection& selection) {
  if (selection.run && selection.run->steps().size() == 1 && selection.run->repeatable)
    std::erase(selection.runs, selection.run);
}

bool at_fresh_end(const RunSelection& selection) {
  return selection.cursor >= selection.run->own_from && is_fresh(*selection.run);
}

StepPtr draft(const RunSelection& selection, Model model, Settings settings, const std::string& words) {
  const std::optional<size_t> open = open_edit(selection);
  const Step& base = *selection.run->steps()[open.value_or(selection.cursor)];
  require_size(model.k(), model.d, settings);
  // The limit counts from here.
  if (model.is_mixture() == base.model->is_mixture() &&
      (!model.is_mixture() || settings.covariance == base.settings->covariance)) {
    int& limit = (model.is_mixture() ? settings.em : settings.kmeans).max_updates;
    limit = std::min(limit + base.updates, kMostUpdates);
  }
  return edited_step(base, std::move(model), std::make_shared<Settings>(std::move(settings)),
                     joined(open ? base.edit : "", words), selection.run->job->data());
}

RunSelection with_draft(RunSelection selection, StepPtr step) {
  const size_t position = open_edit(selection).value_or(selection.cursor + 1);
  const bool supersedes = at_fresh_end(selection);
  selection = forked(std::move(selection), position, std::move(step), supersedes);
  selection.run->repeatable = false;
  return selection;
}

}  // namespace

void require_room_to_keep(size_t kept, const Step& step) {
  constexpr uint64_t kStretchBytes = uint64_t{16} << 20;  // between two looks
  const uint64_t bytes =
      1024 + 2 * sizeof(double) * (step.model->means.size() + step.model->covariances.size());
  if ((kept + 1) % (kStretchBytes / bytes + 1) != 0) return;
  require_memory(8 * std::max(kStretchBytes, bytes), "keeping more than " + counted(kept, "step"),
                 "Lower the limit on iterations or restarts, or drop some runs.");
}

RunSelection with_starts(RunSelection selection, const std::shared_ptr<const Job>& job,
                         const std::shared_ptr<const Plane>& plane,
                         const std::vector<std::vector<StepPtr>>& starts, size_t best) {
  drop_if_untouched(selection);
  if (selection.compared && selection.compared->job->dataset != job->dataset) selection.compared = nullptr;
  const size_t first_number = next_number(selection);
  for (size_t i = 0; i < starts.size(); ++i) {
    selection.runs.push_back(std::make_shared<Run>(
        Run{first_number + i, job, plane, Timeline(starts[i]), origin_of(*job, i), 0, i == best}));
    if (i == best) selection.run = selection.runs.back();
  }
  selection.cursor = 0;
  return selection;
}

RunSelection with_trace(RunSelection selection, Run run) {
  drop_if_untouched(selection);
  run.number = next_number(selection);
  run.plane = selection.run->plane;
  const size_t cursor = run.diagnosis->position.value_or(0);
  selection.runs.push_back(std::make_shared<Run>(std::move(run)));
  return {selection.runs, selection.runs.back(), cursor};
}

RunSelection with_painting(RunSelection selection, Run run) {
  const Run& left = *selection.run;
  if (left.origin.starts_with("painted") && left.own_from == 0 && left.steps().size() <= 2)
    std::erase(selection.runs, selection.run);
  run.number = next_number(selection);
  selection.runs.push_back(std::make_shared<Run>(std::move(run)));
  return {selection.runs, selection.runs.back()};
}

StepPtr draft_edit(const RunSelection& selection, Model model, const std::string& words) {
  return draft(selection, std::move(model), *job_at_cursor(selection)->plan.settings, words);
}

RunSelection with_edit(RunSelection selection, Model model, const std::string& words) {
  StepPtr step = draft_edit(selection, std::move(model), words);
  const std::shared_ptr<const Job> job = job_at_cursor(selection);
  selection = with_draft(std::move(selection), std::move(step));
  selection.run->job = job;
  return selection;
}

RunSelection with_more(RunSelection selection, int iterations) {
  const StepPtr here = selection.step();
  Settings settings = *here->settings;
  StageLimits& limits = here->stage == Stage::em ? settings.em : settings.kmeans;
  limits.max_updates = std::min(here->updates + iterations, kMostUpdates);
  if (here->converged()) limits.rules = {StopRule()};
  StepPtr twin = step_with_settings(*here, std::make_shared<Settings>(settings),
                                    joined(here->edit, "kept going"), selection.run->job->data());
  const size_t position = selection.cursor;
  const bool at_tip = position + 1 == selection.run->steps().size();
  selection = forked(std::move(selection), position, std::move(twin), at_tip);
  selection.run->repeatable = false;
  return selection;
}

std::string words_for_change(const Settings& old, const Settings& now) {
  std::vector<std::string> parts;
  if (old.model != now.model)
    parts.emplace_back(now.model == ModelKind::gmm ? "EM after k-means" : "k-means alone");
  if (old.covariance != now.covariance)
    parts.push_back(name_of(now.covariance, kCovarianceNames) + " covariance");
  if (old.reg != now.reg) parts.push_back("regularisation " + shortest(now.reg));
  if (old.empty != now.empty)
    parts.emplace_back(now.empty == EmptyPolicy::keep ? "empty clusters stay" : "empty clusters move");
  for (const Stage stage : {Stage::kmeans, Stage::em}) {
    const StageLimits& limits = now.limits(stage);
    if (stage == Stage::em && now.model == ModelKind::kmeans) continue;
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
  const std::shared_ptr<const Settings>& now = job->plan.settings;
  const std::string words = words_for_change(old, *now);
  const StepPtr here = selection.step();
  require_size(here->model->k(), here->model->d, *now);
  const Settings& used = *here->settings;
  const bool reshapes =
      here->stage == Stage::em &&
      (used.model != now->model || used.covariance != now->covariance || used.reg != now->reg);
  const bool begins_em = here->phase == Phase::start && here->labelling;
  if (reshapes && !begins_em) {
    StepPtr step =
        draft(selection, now->model == ModelKind::gmm ? *here->model : here->model->centres(), *now, words);
    selection = with_draft(std::move(selection), std::move(step));
  } else {
    // A mixture that has just been made from k-means is better made again.
    const size_t position = selection.cursor - (reshapes ? 1 : 0);
    const Run& parent = *selection.run;
    const Step& base = *parent.steps()[position];
    const bool at_tip = selection.cursor + 1 == parent.steps().size();
    const bool supersedes =
        at_fresh_end(selection) || (at_tip && !reshapes && (old.model == now->model || !here->is_last()));
    const bool same_past = job->plan.starts.size() == 1 &&
                           (position == 0 || (base.stage == Stage::kmeans && old.kmeans == now->kmeans &&
                                              old.empty == now->empty));
    StepPtr twin = step_with_settings(base, now, joined(base.edit, position == 0 && supersedes ? "" : words),
                                      job->data());
    selection = forked(std::move(selection), position, std::move(twin), supersedes);
    selection.run->repeatable = selection.run->repeatable && same_past;
  }
  selection.run->job = job;
  return selection;
}

}  // namespace kstep
