// kstep sweep: scores a range of k.
#include <fmt/format.h>
#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "engine/base/errors.h"
#include "engine/job/job.h"
#include "engine/results/report.h"

namespace kstep::cli {

namespace {

// An outlier takes a component in every run with more than the suggested k, and so decides the suggestion.
void add_outliers(std::vector<Finding>& findings, const Outcome& collapsed, const Job& job,
                  FitContext& fit_context) {
  for (Finding& finding : findings_of(collapsed, {*job.plan.settings, job.device().in_double}, fit_context)) {
    if (finding.kind != FindingKind::tiny_cluster) continue;
    finding.message = fmt::format("Every run from k = {} on has collapsed. In the first: {}",
                                  collapsed.last->model->k(), finding.message);
    findings.push_back(std::move(finding));
  }
}

}  // namespace

int run_sweep(const Arguments& arguments) {
  FitOptions options = arguments.launch.options;
  SweepScope scope{.all_covariances = arguments.all_covariances};
  if (scope.all_covariances) {
    if (options.model == ModelKind::kmeans)
      throw InputError("k-means has no covariances to sweep. Leave out --model kmeans, or --covariance all.");
    options.model = ModelKind::gmm;
    scope.range.first = 1;  // a single Gaussian has a BIC, though it has no silhouette
  }
  if (arguments.k_range) scope.range = parse_k_range(*arguments.k_range);
  // A NetCDF task's own starting rows would fix k, so the default start is named.
  if (options.init.empty()) options.init = kStartNames[0];
  if (!options.start_gives_centroids()) options.k = scope.range.last;
  Terminal terminal;
  const Job job = prepare_job(options, {}, terminal.progress());
  terminal.print_notes(job.notes());
  const std::unique_ptr<Backend> backend = job.device().make_backend();
  FitContext fit_context{job.data(), *backend, terminal.progress()};
  std::vector<SweepRun> runs;
  Outcome suggested;
  std::optional<Outcome> first_of_collapsed;  // the runs from there on have all collapsed
  sweep(job.plan, scope, fit_context, [&](const SweepRun& run, const Outcome& outcome) {
    runs.push_back(run);
    if (runs.size() == 1 || suggested_run(runs) == &runs.back()) suggested = outcome;
    if (!run.collapsed) first_of_collapsed.reset();
    if (run.collapsed && !first_of_collapsed) first_of_collapsed = outcome;
  });
  Settings settings = *job.plan.settings;
  settings.covariance = suggested.last->settings->covariance;
  SweepReport report{.data = job.data(),
                     .backend = job.working_backend(),
                     .runs = runs,
                     .in_double = job.device().in_double,
                     .findings = findings_of(
                         suggested, {settings, job.device().in_double, arguments.diagnose}, fit_context)};
  if (first_of_collapsed && first_of_collapsed->last->model->k() == suggested.last->model->k() + 1)
    add_outliers(report.findings, *first_of_collapsed, job, fit_context);
  terminal.print_notes({job.device().takeover()});
  if (arguments.json) terminal.print_notes(as_notes(report.findings));
  terminal.print_result(arguments.json ? as_json(report) : as_text(report));
  return 0;
}

}  // namespace kstep::cli
