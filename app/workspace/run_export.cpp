// Exports the open run as it stands.
#include "app/workspace/run_export.h"

#include "app/workspace/handlers/handlers.h"
#include "engine/job/run_folder.h"

namespace kstep {

std::function<void(Progress&)> prepare_run_export(const Workspace& workspace, const std::string& folder) {
  if (workspace.job() == nullptr) throw no_data_error();
  require_run_folder(folder);
  const Player& player = workspace.player();
  const Run& run = player.run();
  return [folder, job = run.job, shown = run.timeline.prefix(player.cursor() + 1).steps(),
          names = run.cluster_names, known_findings = workspace.findings().list(),
          truth = workspace.view().truth, selected = workspace.view().selected_rows](Progress& progress) {
    ComputeContext compute(job->dataset);
    FitContext fit_context = compute.fit_context(progress);
    // The labels and the objective must be those of the centroids that are shown.
    std::vector<StepPtr> steps = shown;
    while (!steps.back()->is_assignment()) steps.push_back(next_step(*steps.back(), fit_context));
    const Outcome outcome = outcome_of(steps);
    FitReport report{.data = job->data(),
                     .backend = job->working_backend(),
                     .outcome = outcome,
                     .in_double = job->device().in_double,
                     .cluster_names = names};
    if (!outcome.last->is_last()) {
      report.findings = findings_of(job->data(), progress);
    } else if (known_findings) {
      report.findings = *known_findings;
    } else {
      report.findings = findings_of(outcome, {*job->plan.settings, report.in_double}, fit_context);
    }
    if (truth) compare_with_classes(report, read_classes(job->data(), *truth, progress), fit_context);
    write_run_folder(folder, report, steps, selected, fit_context);
  };
}

}  // namespace kstep
