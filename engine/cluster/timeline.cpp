// Every step that was taken, as a tree.
#include "engine/cluster/timeline.h"

namespace kstep {

Timeline::RunId Timeline::add_run(StepPtr first) {
  runs_.emplace_back();
  extend(runs_.size() - 1, std::move(first));
  return runs_.size() - 1;
}

Timeline::RunId Timeline::fork(RunId run, size_t position, std::shared_ptr<const Settings> settings) {
  auto twin = std::make_shared<Step>(*steps(run).at(position));
  twin->settings = std::move(settings);
  runs_.emplace_back();
  for (size_t at = 0; at < position; ++at) extend(runs_.size() - 1, steps(run)[at]);
  extend(runs_.size() - 1, std::move(twin));
  return runs_.size() - 1;
}

void Timeline::extend(RunId run, StepPtr step) {
  Run& extended = runs_.at(run);
  if (!step->events.empty()) extended.event_positions.push_back(extended.steps.size());
  extended.steps.push_back(std::move(step));
}

}  // namespace kstep
