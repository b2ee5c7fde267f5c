// The fits of the latest sweep over k, which arrive one by one.
#pragma once

#include "app/tasks/tasks.h"
#include "engine/analysis/sweep.h"
#include "engine/job/job.h"

namespace kstep {

// It begins at one cluster, because an elbow at k = 2 cannot be seen otherwise.
constexpr SweepScope kUsualSweep{.range = {1, 12}};

class SweepResults {
 public:
  explicit SweepResults(Tasks& tasks) : tasks_(tasks) {}

  // Replaces the results, and a sweep that is under way. Throws if the job cannot be swept over this range.
  void start(const std::shared_ptr<const Job>& job, SweepScope scope);
  // Call it when another job is shown. The results hold for whatever was swept, and are dropped if anything
  // else differs.
  void follow_job(const Job* left, const Job& job);

  // Replaces the results with those of a snapshot.
  void restore(SweepScope scope, std::vector<SweepRun> runs);

  const std::vector<SweepRun>& runs() const { return runs_; }
  const SweepScope& scope() const { return scope_; }
  bool busy() const { return tasks_.busy(TaskKind::sweep); }
  bool exists() const { return busy() || !runs_.empty(); }

 private:
  Tasks& tasks_;
  SweepScope scope_ = kUsualSweep;
  std::vector<SweepRun> runs_;
};

}  // namespace kstep
