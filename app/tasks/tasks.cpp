// The background work that commands start.
#include "app/tasks/tasks.h"

#include <algorithm>

namespace kstep {

Tasks::Tasks(std::function<void()> wake, Mailbox::OnError on_error)
    : mailbox_(std::move(wake), std::move(on_error)) {
  while (workers_.size() <= static_cast<size_t>(TaskKind::sweep)) workers_.emplace_back(mailbox_);
}

void Tasks::replace(TaskKind kind, Worker::Task task, Reply on_failure) {
  worker(kind).cancel();
  worker(kind).submit(std::move(task), std::move(on_failure));
}

bool Tasks::cancel(TaskKind kind) {
  const bool was_busy = busy(kind);
  worker(kind).cancel();
  return was_busy;
}

bool Tasks::any_busy() const { return std::ranges::any_of(workers_, &Worker::busy); }

std::optional<Progress::State> Tasks::progress() const {
  if (host_progress_) return host_progress_;
  for (const Worker& each : workers_) {
    if (std::optional<Progress::State> state = each.progress()) return state;
  }
  return std::nullopt;
}

}  // namespace kstep
