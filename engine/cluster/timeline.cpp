// Every step that was taken, as a tree.
#include "engine/cluster/timeline.h"

namespace kstep {

Timeline::RunId Timeline::add_run(StepPtr first) {
  runs_.push_back({std::move(first)});
  return runs_.size() - 1;
}

Timeline::RunId Timeline::fork(RunId run, size_t position, std::shared_ptr<const Settings> settings) {
  std::vector<StepPtr> path(steps(run).begin(), steps(run).begin() + static_cast<ptrdiff_t>(position));
  auto twin = std::make_shared<Step>(*steps(run).at(position));
  twin->settings = std::move(settings);
  path.push_back(std::move(twin));
  runs_.push_back(std::move(path));
  return runs_.size() - 1;
}

void Timeline::extend(RunId run, StepPtr step) { runs_.at(run).push_back(std::move(step)); }

}  // namespace kstep
