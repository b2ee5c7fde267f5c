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

namespace {

std::vector<Settings> settings_for(const SweepScope& scope, const Settings& given) {
  if (!scope.all_covariances) return {given};
  std::vector<Settings> all(kCovarianceNames.size(), given);
  for (size_t kind = 0; kind < all.size(); ++kind) {
    all[kind].model = ModelKind::gmm;
    all[kind].covariance = static_cast<CovarianceKind>(kind);
  }
  return all;
}

SweepRun scores_of(const Outcome& best, FitContext& fit_context) {
  const Step& last = *best.last;
  SweepRun run{last.model->k(), last.updates, last.converged()};
  for (const StepSummary& record : best.history) {
    if (record.stage == Stage::kmeans && record.phase == Phase::assign)
      run.inertia = record.objective.value();
  }
  if (best.first->model->is_mixture()) {  // it began with circles, and so had no k-means
    const double unit = fit_context.data.unit();
    run.inertia = fit_context.backend.assign(last.model->centres(), nullptr, fit_context.progress).objective *
                  unit * unit;
  }
  fit_context.progress.begin(fit_context.label + "Measuring the silhouette");
  run.silhouette =
      silhouette(fit_context.backend.label(*last.model).clusters, fit_context.data, fit_context.progress);
  if (last.model->is_mixture()) {
    run.covariance = last.settings->covariance;
    run.collapsed = last.collapsed_count() > 0;
    run.log_likelihood = best.score();
    run.criteria = information_criteria(last, fit_context.data);
  }
  return run;
}

}  // namespace

void require_sweepable(const Plan& plan, const SweepScope& scope, const Dataset& data) {
  const Start::Method method = plan.starts.front().method;
  if (method == Start::Method::rows || method == Start::Method::model) {
    throw InputError(fmt::format("this start fixes k, so k cannot be swept. Use {} with one of: {}.",
                                 mention(Setting::init), join(kStartNames, ", ")));
  }
  require_rows(scope.range.last, data);
  for (const Settings& settings : settings_for(scope, *plan.settings))
    require_size(scope.range.last, data.d(), settings);
}

void sweep(Plan plan, const SweepScope& scope, FitContext& fit_context,
           const std::function<void(const SweepRun&, const Outcome&)>& on_run) {
  require_sweepable(plan, scope, fit_context.data);
  const std::vector<Settings> kinds = settings_for(scope, *plan.settings);
  for (size_t k = scope.range.first; k <= scope.range.last; ++k) {
    for (Start& start : plan.starts) start.k = k;
    for (const Settings& settings : kinds) {
      plan.settings = std::make_shared<Settings>(settings);
      const std::string kind =
          scope.all_covariances ? ", " + name_of(settings.covariance, kCovarianceNames) : "";
      fit_context.label = fmt::format("k = {}{}: ", k, kind);
      const Outcome best = fit(plan, fit_context).best;
      on_run(scores_of(best, fit_context), best);
    }
  }
  fit_context.label.clear();
}

const SweepRun* suggested_run(std::span<const SweepRun> runs) {
  const SweepRun* best = nullptr;
  double highest = -INFINITY;
  const bool all_collapsed = std::ranges::all_of(runs, &SweepRun::collapsed);
  for (const SweepRun& run : runs) {
    if (run.collapsed && !all_collapsed) continue;
    const double merit = run.criteria ? -run.criteria->bic : run.silhouette.value_or(-INFINITY);
    if (merit > highest) best = &run;
    highest = std::max(highest, merit);
  }
  return best;
}

const SweepRun* best_run_with(size_t k, std::span<const SweepRun> runs) {
  const std::span<const SweepRun> with_k = std::ranges::equal_range(runs, k, {}, &SweepRun::k);
  const SweepRun* best = suggested_run(with_k);
  return best == nullptr && !with_k.empty() ? with_k.data() : best;
}

const char* suggestion_rule(std::span<const SweepRun> runs) {
  if (runs.empty() || !runs[0].criteria) return "highest silhouette";
  const auto collapsed = static_cast<size_t>(std::ranges::count(runs, true, &SweepRun::collapsed));
  return collapsed > 0 && collapsed < runs.size() ? "lowest BIC without a collapse" : "lowest BIC";
}

bool has_several_covariances(std::span<const SweepRun> runs) {
  return runs.size() > 1 && runs[0].covariance != runs[1].covariance;
}

}  // namespace kstep
