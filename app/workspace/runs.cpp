// How an edit or a change of settings makes another run.
#include "app/workspace/runs.h"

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
  if (method <= Start::Method::farthest) origin += fmt::format(", seed {}", job.recipe.seed);
  return job.plan.starts.size() > 1 ? fmt::format("{}, restart {}", origin, restart + 1) : origin;
}

size_t next_number(const Standing& standing) {
  size_t highest = 0;
  for (const RunPtr& run : standing.runs) highest = std::max(highest, run->number);
  return highest + 1;
}

// Whether nothing has been done with a run since it was made, beyond showing the effect of an edit.
bool is_fresh(const Run& run) {
  if (run.audit) return false;
  const size_t own = run.steps().size() - run.own_from;
  return own == 1 || (own == 2 && (run.steps()[run.own_from]->phase == Phase::edit ||
                                   run.steps().back()->phase == Phase::start));
}

// Edits that follow one another make one step, so this is the position of the latest if nothing has come of
// it.
std::optional<size_t> open_edit(const Standing& standing) {
  const std::vector<StepPtr>& steps = standing.run->steps();
  const size_t at = standing.cursor;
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
  if (next.phase != Phase::edit || run.steps()[position - 1]->stop_reason.empty())
    return run.timeline.prefix(position);
  Timeline past = run.timeline.prefix(position - 1);
  const auto twin = std::make_shared<Step>(*run.steps()[position - 1]);
  twin->stop_reason.clear();
  past.extend(twin);
  return past;
}

// Goes on from `step`, in the place of the present run's steps from `position` on. With `supersedes`, that
// run has nothing more to show, and the new one takes its number.
Standing forked(Standing standing, size_t position, StepPtr step, bool supersedes) {
  const RunPtr parent = standing.run;
  const auto run =
      std::make_shared<Run>(Run{parent->number, parent->job, parent->plane, past_of(*parent, position, *step),
                                parent->origin, std::min(parent->own_from, position), parent->repeatable});
  run->hits = {parent->hits.begin(), parent->hits.lower_bound(position)};
  run->ghosts = {parent->ghosts.begin(), parent->ghosts.lower_bound(position)};
  if (supersedes) run->audit = parent->audit;
  const std::string& earlier = parent->steps()[parent->own_from]->edit;
  if (!supersedes) {
    run->number = next_number(standing);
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
    std::ranges::replace(standing.runs, parent, run);
  } else {
    standing.runs.push_back(run);
  }
  standing.run = run;
  standing.cursor = position;
  return standing;
}

// The run's job, but with the kind of mixture that it had at the cursor, which may lie before a change of
// that.
std::shared_ptr<const Job> job_at_cursor(const Standing& standing) {
  const Settings& used = *standing.step()->settings;
  Settings settings = *standing.run->job->plan.settings;
  if (standing.step()->stage == Stage::em)
    std::tie(settings.model, settings.covariance, settings.reg) =
        std::tie(used.model, used.covariance, used.reg);
  if (settings == *standing.run->job->plan.settings) return standing.run->job;
  auto job = std::make_shared<Job>(*standing.run->job);
  std::tie(job->recipe.model, job->recipe.covariance, job->recipe.reg) =
      std::tie(used.model, used.covariance, used.reg);
  job->plan.settings = std::make_shared<Settings>(settings);
  return job;
}

void drop_if_untouched(Standing& standing) {
  if (standing.run && standing.run->steps().size() == 1 && standing.run->repeatable)
    std::erase(standing.runs, standing.run);
}

bool at_fresh_end(const Standing& standing) {
  return standing.cursor >= standing.run->own_from && is_fresh(*standing.run);
}

StepPtr draft(const Standing& standing, Model model, Settings settings, const std::string& words) {
  const std::optional<size_t> open = open_edit(standing);
  const Step& base = *standing.run->steps()[open.value_or(standing.cursor)];
  require_size(model.k(), model.d, settings);
  // The limit counts from here.
  if (model.is_mixture() == base.model->is_mixture() &&
      (!model.is_mixture() || settings.covariance == base.settings->covariance)) {
    int& limit = (model.is_mixture() ? settings.em : settings.kmeans).max_updates;
    limit = std::min(limit + base.updates, kMostUpdates);
  }
  return edited_step(base, std::move(model), std::make_shared<Settings>(std::move(settings)),
                     joined(open ? base.edit : "", words), standing.run->job->data());
}

Standing with_draft(Standing standing, StepPtr step) {
  const size_t position = open_edit(standing).value_or(standing.cursor + 1);
  const bool supersedes = at_fresh_end(standing);
  standing = forked(std::move(standing), position, std::move(step), supersedes);
  standing.run->repeatable = false;
  return standing;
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

Standing with_starts(Standing standing, const std::shared_ptr<const Job>& job,
                     const std::shared_ptr<const Plane>& plane,
                     const std::vector<std::vector<StepPtr>>& starts, size_t best) {
  drop_if_untouched(standing);
  if (standing.rival && standing.rival->job->loaded != job->loaded) standing.rival = nullptr;
  const size_t first_number = next_number(standing);
  for (size_t i = 0; i < starts.size(); ++i) {
    standing.runs.push_back(std::make_shared<Run>(
        Run{first_number + i, job, plane, Timeline(starts[i]), origin_of(*job, i), 0, i == best}));
    if (i == best) standing.run = standing.runs.back();
  }
  standing.cursor = 0;
  return standing;
}

Standing with_trace(Standing standing, Run run) {
  drop_if_untouched(standing);
  run.number = next_number(standing);
  run.plane = standing.run->plane;
  const size_t cursor = run.audit->position.value_or(0);
  standing.runs.push_back(std::make_shared<Run>(std::move(run)));
  return {standing.runs, standing.runs.back(), cursor};
}

Standing with_painting(Standing standing, Run run) {
  const Run& left = *standing.run;
  if (left.origin.starts_with("painted") && left.own_from == 0 && left.steps().size() <= 2)
    std::erase(standing.runs, standing.run);
  run.number = next_number(standing);
  standing.runs.push_back(std::make_shared<Run>(std::move(run)));
  return {standing.runs, standing.runs.back()};
}

StepPtr draft_edit(const Standing& standing, Model model, const std::string& words) {
  return draft(standing, std::move(model), *job_at_cursor(standing)->plan.settings, words);
}

Standing with_edit(Standing standing, Model model, const std::string& words) {
  StepPtr step = draft_edit(standing, std::move(model), words);
  const std::shared_ptr<const Job> job = job_at_cursor(standing);
  standing = with_draft(std::move(standing), std::move(step));
  standing.run->job = job;
  return standing;
}

Standing with_more(Standing standing, int iterations) {
  const StepPtr here = standing.step();
  Settings settings = *here->settings;
  StageLimits& limits = here->stage == Stage::em ? settings.em : settings.kmeans;
  limits.max_updates = std::min(here->updates + iterations, kMostUpdates);
  if (here->converged()) limits.rules = {StopRule()};
  StepPtr twin = resettled_step(*here, std::make_shared<Settings>(settings), joined(here->edit, "kept going"),
                                standing.run->job->data());
  const size_t position = standing.cursor;
  const bool at_tip = position + 1 == standing.run->steps().size();
  standing = forked(std::move(standing), position, std::move(twin), at_tip);
  standing.run->repeatable = false;
  return standing;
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

Standing with_settings(Standing standing, const std::shared_ptr<const Job>& job) {
  const Settings old = *job_at_cursor(standing)->plan.settings;
  const std::shared_ptr<const Settings>& now = job->plan.settings;
  const std::string words = words_for_change(old, *now);
  const StepPtr here = standing.step();
  require_size(here->model->k(), here->model->d, *now);
  const Settings& used = *here->settings;
  const bool reshapes =
      here->stage == Stage::em &&
      (used.model != now->model || used.covariance != now->covariance || used.reg != now->reg);
  const bool begins_em = here->phase == Phase::start && here->labelling;
  if (reshapes && !begins_em) {
    StepPtr step =
        draft(standing, now->model == ModelKind::gmm ? *here->model : here->model->centres(), *now, words);
    standing = with_draft(std::move(standing), std::move(step));
  } else {
    // A mixture that has just been made from k-means is better made again.
    const size_t position = standing.cursor - (reshapes ? 1 : 0);
    const Run& parent = *standing.run;
    const Step& base = *parent.steps()[position];
    const bool at_tip = standing.cursor + 1 == parent.steps().size();
    const bool supersedes =
        at_fresh_end(standing) || (at_tip && !reshapes && (old.model == now->model || !here->is_last()));
    const bool same_past = job->plan.starts.size() == 1 &&
                           (position == 0 || (base.stage == Stage::kmeans && old.kmeans == now->kmeans &&
                                              old.empty == now->empty));
    StepPtr twin =
        resettled_step(base, now, joined(base.edit, position == 0 && supersedes ? "" : words), job->data());
    standing = forked(std::move(standing), position, std::move(twin), supersedes);
    standing.run->repeatable = standing.run->repeatable && same_past;
  }
  standing.run->job = job;
  return standing;
}

}  // namespace kstep
