// Fits for a range of k, with the scores that help to choose one.
#include "engine/analysis/sweep.h"

#include <fmt/format.h>

#include "engine/analysis/silhouette.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {

KRange parse_k_range(std::string_view text) {
  const size_t dots = text.find("..");
  const size_t first =
      parse_count("the first k of a range such as 2..12", text.substr(0, dots), 1, kMaxClusters);
  if (dots == std::string_view::npos) return {first, first};
  return {first, parse_count("the last k of the range", text.substr(dots + 2), first, kMaxClusters)};
}

void require_sweepable(const Plan& plan, KRange range, const Dataset& data) {
  const Start::Method method = plan.starts.front().method;
  if (method == Start::Method::rows || method == Start::Method::model) {
    throw InputError(fmt::format("this start fixes k, so k cannot be swept. Use {} with one of: {}.",
                                 mention(Setting::init), join(kStartNames, ", ")));
  }
  require_rows(range.last, data);
  require_size(range.last, data.d(), *plan.settings);
}

void sweep(Plan plan, KRange range, FitContext& fit_context,
           const std::function<void(const SweepRun&)>& on_run) {
  require_sweepable(plan, range, fit_context.data);
  for (size_t k = range.first; k <= range.last; ++k) {
    for (Start& start : plan.starts) start.k = k;
    fit_context.label = fmt::format("k = {}: ", k);
    const Outcome best = fit(plan, fit_context).best;
    SweepRun run{k, best.last->updates, best.last->converged()};
    for (const Record& record : best.history) {
      if (record.stage == Stage::kmeans && record.phase == Phase::assign)
        run.inertia = record.objective.value();
    }
    fit_context.progress.begin(fit_context.label + "Measuring the silhouette");
    run.silhouette = silhouette(fit_context.backend.label(*best.last->model).clusters, fit_context.data,
                                fit_context.progress);
    if (best.last->model->is_mixture()) {
      run.collapsed = std::ranges::any_of(best.last->conditions,
                                          [](const Event& e) { return e.kind != EventKind::empty; });
      run.log_likelihood = best.score();
      run.criteria = information_criteria(*best.last, fit_context.data);
    }
    on_run(run);
  }
}

std::optional<size_t> suggested_k(const std::vector<SweepRun>& runs) {
  std::optional<size_t> best;
  double highest = -INFINITY;
  const bool all_collapsed = std::ranges::all_of(runs, &SweepRun::collapsed);
  for (const SweepRun& run : runs) {
    if (run.collapsed && !all_collapsed) continue;
    const double merit = run.criteria ? -run.criteria->bic : run.silhouette.value_or(-INFINITY);
    if (merit > highest) best = run.k;
    highest = std::max(highest, merit);
  }
  return best;
}

const char* suggestion_rule(const std::vector<SweepRun>& runs) {
  if (runs.empty() || !runs[0].criteria) return "highest silhouette";
  const auto collapsed = static_cast<size_t>(std::ranges::count(runs, true, &SweepRun::collapsed));
  return collapsed > 0 && collapsed < runs.size() ? "lowest BIC without a collapse" : "lowest BIC";
}

}  // namespace kstep
