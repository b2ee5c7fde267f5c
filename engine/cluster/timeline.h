// Every step that was taken, as a tree. A run is the path from a start to a tip; runs share their common
// past.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

class Timeline {
 public:
  using RunId = size_t;

  RunId add_run(StepPtr first);

  // A new run that shares the steps of `run` before `position`, and goes on from there under other settings.
  RunId fork(RunId run, size_t position, std::shared_ptr<const Settings> settings);

  void extend(RunId run, StepPtr step);

  size_t run_count() const { return runs_.size(); }
  const std::vector<StepPtr>& steps(RunId run) const { return runs_.at(run).steps; }
  const std::vector<size_t>& event_positions(RunId run) const { return runs_.at(run).event_positions; }

 private:
  struct Run {
    std::vector<StepPtr> steps;  // the whole path, so that going to any step is a look-up
    std::vector<size_t> event_positions;
  };

  std::vector<Run> runs_;
};

}  // namespace kstep
