// The findings about the open run.
#include "app/inspect/run_findings.h"

namespace kstep {

void RunFindings::follow(const Run& run) {
  const StepPtr& last = run.steps().back();
  const bool is_wanted = is_on_ && last->is_last() && run.origin != RunOrigin::trace;
  query_.ask(run.job->dataset, question_if(is_wanted, last), [&] {
    return [job = run.job, steps = run.steps()](ComputeContext& compute, Progress& progress) {
      FitContext fit_context = compute.fit_context(progress);
      return findings_of(outcome_of(steps), {*job->plan.settings, job->device().in_double, true},
                         fit_context);
    };
  });
}

}  // namespace kstep
