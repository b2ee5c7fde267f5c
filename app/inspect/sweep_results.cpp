// The fits of the latest sweep over k.
#include "app/inspect/sweep_results.h"
#include "app/tasks/compute_context.h"

namespace kstep {

void SweepResults::start(const std::shared_ptr<const Job>& job, SweepScope scope) {
  require_sweepable(job->plan, scope, job->data());
  runs_.clear();
  scope_ = scope;
  tasks_.replace(TaskKind::sweep, [this, job, scope](const Worker::Context& context) {
    ComputeContext compute(job->dataset);
    FitContext fit_context = compute.fit_context(context.progress);
    sweep(job->plan, scope, fit_context,
          [&](const SweepRun& run, const Outcome&) { context.reply([this, run] { runs_.push_back(run); }); });
  });
}

void SweepResults::restore(SweepScope scope, std::vector<SweepRun> runs) {
  tasks_.cancel(TaskKind::sweep);
  if (!runs.empty()) scope_ = scope;
  runs_ = std::move(runs);
}

void SweepResults::follow_job(const Job* left, const Job& job) {
  if (left != nullptr && left->dataset == job.dataset) {
    FitOptions as_before = job.options;
    as_before.k = left->options.k;
    if (scope_.all_covariances) {
      as_before.model = left->options.model;
      as_before.covariance = left->options.covariance;
    }
    if (as_before == left->options) return;
  }
  tasks_.cancel(TaskKind::sweep);
  runs_.clear();
}

}  // namespace kstep
