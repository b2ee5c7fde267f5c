// The background work that commands start: one worker for each kind, so that a task of one kind can neither
// hold up nor evict a task of another.
#pragma once

#include <deque>

#include "app/tasks/worker.h"

namespace kstep {

// In the order in which their progress is shown.
enum class TaskKind {
  load,  // whatever makes the next run: reading, preparing, checking a trace, a slow edit, painting
  save,  // of the workspace
  export_file,
  projection,  // a plane, or a matrix of them
  colours,     // the column that colours the points
  classes,     // the column of known classes
  rows,        // finding the rows to select
  sweep,
};

class Tasks {
 public:
  // `wake` is called from any thread when there is something for `deliver` to do.
  Tasks(std::function<void()> wake, Mailbox::OnError on_error);

  // For the parts of a workspace that have workers of their own.
  Mailbox& mailbox() { return mailbox_; }

  // Cancels the tasks of this kind and starts `task`, so that the latest request wins.
  void replace(TaskKind kind, Worker::Task task, Reply on_failure = {});
  // Starts `task` once the earlier ones of its kind are done.
  void enqueue(TaskKind kind, Worker::Task task) { worker(kind).submit(std::move(task)); }
  // Returns whether there was anything to cancel.
  bool cancel(TaskKind kind);

  bool busy(TaskKind kind) const { return workers_[static_cast<size_t>(kind)].busy(); }
  bool any_busy() const;  // apart from the host's task
  std::optional<Progress::State> progress() const;

  // The host renders pictures and clips itself, since it owns the OpenGL context. It reports its progress
  // here, and gives up when it finds that the progress has been cleared.
  void set_host_progress(std::optional<Progress::State> state) { host_progress_ = std::move(state); }
  bool host_busy() const { return host_progress_.has_value(); }
  bool exporting() const { return host_busy() || busy(TaskKind::export_file); }

  // Counts the times that the user has stopped a load, a save or an export. A script ends when it rises.
  void count_interruption() { ++interruptions_; }
  uint64_t interruptions() const { return interruptions_; }

 private:
  Worker& worker(TaskKind kind) { return workers_[static_cast<size_t>(kind)]; }

  Mailbox mailbox_;
  std::deque<Worker> workers_;
  std::optional<Progress::State> host_progress_;
  uint64_t interruptions_ = 0;
};

}  // namespace kstep
