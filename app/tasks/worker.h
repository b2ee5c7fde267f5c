// Threads that take values and hand results back to the thread that owns the workspace, which never waits
// for a pass.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "engine/base/progress.h"
#include "engine/base/stopwatch.h"

namespace kstep {

using Reply = std::function<void()>;

// Carries replies to the owning thread.
class Mailbox {
 public:
  using OnError = std::function<void(std::exception_ptr)>;

  // `wake` is called from any thread, when there is something new to deliver.
  Mailbox(std::function<void()> wake, OnError on_error)
      : wake_(std::move(wake)), on_error_(std::move(on_error)) {}

  void post(Reply reply);
  // On the owning thread. What a reply throws goes to `on_error`. Returns whether there were any.
  bool deliver();

 private:
  std::function<void()> wake_;
  OnError on_error_;
  std::mutex mutex_;
  std::vector<Reply> replies_;
};

// One thread, with a queue. Its members are for the owning thread.
class Worker {
 public:
  // What a task sees. Its replies are run on the owning thread, unless the task was cancelled first.
  struct Context {
    Progress& progress;
    std::function<void(Reply)> reply;
  };
  using Task = std::function<void(const Context&)>;

  explicit Worker(Mailbox& mailbox);
  ~Worker();  // cancels, and waits for the running task to notice

  // If the task throws, `on_failure` is run and the exception goes to the mailbox's handler.
  void submit(Task task, Reply on_failure = {});
  void cancel();

  bool busy() const { return !tickets_.empty(); }
  // The progress of the oldest task, once it has run long enough to be worth showing.
  std::optional<Progress::State> progress() const;

 private:
  struct Ticket {
    Progress progress;
    Stopwatch age;
  };

  void serve();

  Mailbox& mailbox_;
  std::deque<std::shared_ptr<Ticket>> tickets_;  // submitted, and neither answered nor cancelled

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace kstep
