// The fits of the latest sweep over k, which arrive one by one.
#pragma once

#include "app/tasks/tasks.h"
#include "engine/analysis/sweep.h"
#include "engine/job/job.h"

namespace kstep {

class SweepResults {
 public:
  explicit SweepResults(Tasks& tasks) : tasks_(tasks) {}

  // Replaces the results, and a sweep that is under way. Throws if the job cannot be swept over this range.
  void start(const std::shared_ptr<const Job>& job, SweepScope scope);
  // Call it when another job is shown. The results hold for whatever was swept, and are dropped if anything
  // else differs.
  void follow_job(const Job* left, const Job& job);

  const std::vector<SweepRun>& runs() const { return runs_; }
  const SweepScope& scope() const { return scope_; }
  bool busy() const { return tasks_.busy(TaskKind::sweep); }

 private:
  Tasks& tasks_;
  SweepScope scope_;
  std::vector<SweepRun> runs_;
};

}  // namespace kstep
