// The fits of the latest sweep over k.
#include "app/inspect/sweep_results.h"
#include "app/tasks/compute_context.h"

namespace kstep {

void SweepResults::start(const std::shared_ptr<const Job>& job, KRange range) {
  require_sweepable(job->plan, range, job->data());
  runs_.clear();
  range_ = range;
  tasks_.replace(TaskKind::sweep, [this, job, range](const Worker::Context& context) {
    ComputeContext compute(job->dataset);
    FitContext fit_context = compute.fit_context(context.progress);
    sweep(job->plan, range, fit_context,
          [&](const SweepRun& run) { context.reply([this, run] { runs_.push_back(run); }); });
  });
}

void SweepResults::follow_job(const Job* left, const Job& job) {
  if (left != nullptr && left->dataset == job.dataset) {
    FitOptions with_old_k = job.options;
    with_old_k.k = left->options.k;
    if (with_old_k == left->options) return;
  }
  tasks_.cancel(TaskKind::sweep);
  runs_.clear();
}

}  // namespace kstep
