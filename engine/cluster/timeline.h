// The steps of one run, from its start as far as it has been taken. Steps are only ever added.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

class Timeline {
 public:
  explicit Timeline(const std::vector<StepPtr>& steps = {});

  void extend(StepPtr step);
  // Shares the first `count` steps.
  Timeline prefix(size_t count) const;

  // The whole path, so that going to any step is a look-up.
  const std::vector<StepPtr>& steps() const { return steps_; }
  // The positions at which something went wrong, or was edited.
  const std::vector<size_t>& marks() const { return marks_; }
  // The positions at which a stage begins, the first of them 0.
  const std::vector<size_t>& stage_starts() const { return stage_starts_; }

  // The first position of the stage that `position` lies in, and the one past its last.
  std::pair<size_t, size_t> stage_around(size_t position) const;

 private:
  std::vector<StepPtr> steps_;
  std::vector<size_t> marks_;
  std::vector<size_t> stage_starts_;
};

}  // namespace kstep
