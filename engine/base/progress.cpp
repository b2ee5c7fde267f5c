// How a long job tells another thread where it is, and learns that it should stop.
#include "engine/base/progress.h"

#include <algorithm>
#include <utility>

#include "engine/base/errors.h"

namespace kstep {

void Progress::begin(std::string task, uint64_t total) {
  check();
  const std::lock_guard lock(mutex_);
  task_ = std::move(task);
  total_ = total;
  done_ = 0;
}

void Progress::advance(uint64_t units) {
  done_ += units;
  check();
}

void Progress::check() const {
  if (cancelled()) throw Cancelled();
}

Progress::State Progress::state() const {
  const std::lock_guard lock(mutex_);
  if (total_ == 0) return {task_};
  return {task_, std::min(1.0, static_cast<double>(done_) / static_cast<double>(total_))};
}

}  // namespace kstep
