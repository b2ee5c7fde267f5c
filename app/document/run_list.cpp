// Adds runs that begin afresh to a list of runs.
#include "app/document/run_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/document/naming.h"
#include "app/tasks/compute_context.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

std::string describe_start(const Job& job, size_t restart) {
  // In the order of Start::Method.
  const char* const methods[] = {"k-means++",   "random rows", "farthest first", "first rows",
                                 "spaced rows", "chosen rows", "from a file"};
  const Start::Method method = job.plan.starts[restart].method;
  std::string words = methods[static_cast<size_t>(method)];
  if (method <= Start::Method::farthest) words += fmt::format(", seed {}", job.options.seed);
  if (job.options.circles) words += ", circles";
  if (job.plan.refines) words += ", refined";
  if (!job.data().view().left_out.empty()) words += ", " + counted(job.data().n(), "row");
  return job.plan.starts.size() > 1 ? fmt::format("{}, restart {}", words, restart + 1) : words;
}

// A start from which no step was taken would only clutter the list. Undo brings it back.
void drop_if_untouched(RunSelection& selection) {
  if (selection.run && selection.run->steps().size() == 1 && selection.run->repeatable &&
      selection.run->cluster_names.empty())
    std::erase(selection.runs, selection.run);
}

}  // namespace

void require_room_to_keep(size_t kept, const Step& step) {
  constexpr uint64_t kBytesBetweenChecks = uint64_t{16} << 20;
  const uint64_t bytes =
      1024 + 2 * sizeof(double) * (step.model->means.size() + step.model->covariances.size());
  if ((kept + 1) % (kBytesBetweenChecks / bytes + 1) != 0) return;
  require_memory(8 * std::max(kBytesBetweenChecks, bytes), "keeping more than " + counted(kept, "step"),
                 "Lower the limit on iterations or restarts, or drop some runs.");
}

size_t next_run_number(const RunSelection& selection) {
  size_t highest = 0;
  for (const RunPtr& run : selection.runs) highest = std::max(highest, run->number);
  return highest + 1;
}

StartedRuns start_runs(const std::shared_ptr<const Job>& job, std::shared_ptr<const Plane> plane,
                       Progress& progress) {
  const Plan& plan = job->plan;
  ComputeContext compute(job->dataset);
  FitContext fit_context = compute.fit_context(progress);
  StartedRuns started{job, std::move(plane), std::vector<std::vector<StepPtr>>(plan.starts.size())};
  if (plan.starts.size() == 1 && !plan.refines) {
    started.steps[0] = {first_step(job->data(), plan.settings, choose_start(plan.starts[0], fit_context))};
    return started;
  }
  size_t kept = 0;
  const auto keep = [&](size_t restart, const StepPtr& step) {
    require_room_to_keep(kept++, *step);
    started.steps[restart].push_back(step);
    return false;
  };
  started.best = fit(plan, fit_context, keep).best_index;
  return started;
}

RunSelection with_starts(RunSelection selection, const StartedRuns& started) {
  drop_if_untouched(selection);
  if (selection.compared && selection.compared->job->dataset != started.job->dataset)
    selection.compared = nullptr;
  const size_t first_number = next_run_number(selection);
  ClusterNames names = started.job->cluster_names;  // from a file, which may have been edited
  std::erase_if(names, [](const auto& named) { return !is_cluster_name(named.second); });
  for (size_t i = 0; i < started.steps.size(); ++i) {
    selection.runs.push_back(std::make_shared<Run>(Run{.number = first_number + i,
                                                       .job = started.job,
                                                       .plane = started.plane,
                                                       .timeline = Timeline(started.steps[i]),
                                                       .description = describe_start(*started.job, i),
                                                       .repeatable = i == started.best,
                                                       .cluster_names = names}));
    if (i == started.best) selection.run = selection.runs.back();
  }
  selection.cursor = 0;
  return selection;
}

std::vector<RunPtr> restarts_beside(const RunSelection& selection) {
  std::vector<RunPtr> restarts = selection.runs;
  std::erase_if(restarts, [&](const RunPtr& run) {
    return run->job != selection.run->job || run->origin != RunOrigin::start ||
           !run->steps().back()->is_last();
  });
  return restarts;
}

RunSelection with_trace(RunSelection selection, const RunPtr& run) {
  drop_if_untouched(selection);
  run->number = next_run_number(selection);
  selection.runs.push_back(run);
  return {selection.runs, run, run->diagnosis->position.value_or(0)};
}

RunSelection with_painting(RunSelection selection, Run run, bool on_blank_sheet) {
  const Run& left = *selection.run;
  run.cluster_names = left.cluster_names;
  if (!on_blank_sheet && left.origin == RunOrigin::painting && left.steps().size() <= 2)
    std::erase(selection.runs, selection.run);
  run.number = next_run_number(selection);
  selection.runs.push_back(std::make_shared<Run>(std::move(run)));
  return {selection.runs, selection.runs.back()};
}

}  // namespace kstep
