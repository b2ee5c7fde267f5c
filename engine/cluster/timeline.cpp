// The steps of one run.
#include "engine/cluster/timeline.h"

#include <algorithm>

namespace kstep {

Timeline::Timeline(const std::vector<StepPtr>& steps) {
  for (const StepPtr& step : steps) extend(step);
}

void Timeline::extend(StepPtr step) {
  if (step->went_wrong() || !step->edit.empty()) marks_.push_back(steps_.size());
  if (steps_.empty() || step->starts_stage_after(*steps_.back())) stage_starts_.push_back(steps_.size());
  steps_.push_back(std::move(step));
}

Timeline Timeline::prefix(size_t count) const {
  return Timeline({steps_.begin(), steps_.begin() + static_cast<ptrdiff_t>(count)});
}

std::pair<size_t, size_t> Timeline::stage_around(size_t position) const {
  const auto next = std::ranges::upper_bound(stage_starts_, position);
  return {*(next - 1), next == stage_starts_.end() ? steps_.size() : *next};
}

}  // namespace kstep
