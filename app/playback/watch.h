// Watches another program: its records become the steps of a run as they come, and it is let go on only when
// a cursor waits for its next step.
#pragma once

#include <atomic>

#include "app/document/run_list.h"
#include "app/playback/player.h"
#include "engine/check/live/watch_target.h"

namespace kstep {

// One program is watched at a time. Its members are for the thread that owns the workspace.
class Watch {
 public:
  struct Request {
    check::WatchTarget target;
    check::Declared declared;
    std::shared_ptr<const Job> job;
    std::shared_ptr<const Plane> plane;
    std::function<void(Device&)> adapt_device;
    // Adds the run to the document, once the first record has come. If the program has written other values
    // to the data's file by then, `new_data` is a start on those, which must be opened first.
    std::function<void(const RunPtr& run, const std::optional<StartedRuns>& new_data)> show_run;
    std::function<void()> on_rewritten;  // a file that is followed has been begun anew
    std::function<void()> on_failure;
  };

  static constexpr size_t kMostOutputBytes = size_t{1} << 18;

  explicit Watch(Mailbox& mailbox) : worker_(mailbox) {}

  // Ends the program that was watched before, if there was one.
  void start(Request request);
  // Ends the program, or stops following the file. The steps so far stay.
  void stop();
  // As `stop`, and drops the output and the status too.
  void forget();
  // Call it when `copy` takes the place of `original` in the document. If that is the watched run, both get
  // the program's further steps, since undoing may bring it back.
  void add_copy(const RunPtr& original, RunPtr copy);
  // Call it after the player has been updated. Returns whether anything that is shown has changed.
  bool follow(const Document& document, Player& player);

  // Of the latest watch, which may have ended.
  const std::optional<check::WatchTarget>& target() const { return target_; }
  const Request& request() const { return request_; }    // with the job of its run, once there is one
  uint64_t count() const { return count_; }              // rises with each watch that starts or is forgotten
  const RunPtr& run() const { return run_; }             // null until the first record
  const std::string& output() const { return output_; }  // the end of it
  uint64_t output_bytes() const { return output_bytes_; }

  bool is_active() const { return worker_.busy(); }
  // Whether a program has yet to send its first record, or has failed before it did.
  bool is_starting() const { return is_active() && !run_ && target_ && target_->has_program(); }
  bool gave_no_run() const { return has_failed_ && !run_; }
  bool can_restart() const { return target_ && !target_->program.empty(); }
  // Whether a script should wait for it. A program that is held, or overdue, may stay so for ever. One that a
  // debugger has stopped is waited for, since a tracer such as strace stops it many times a second.
  bool is_busy() const;
  std::optional<Progress::State> progress() const;

  // What the program is doing, in a sentence or two.
  std::string status() const;
  bool needs_attention() const;  // it has failed, may hang, or has gone wrong again
  // "gdb -p 1234", or nothing if there is no process.
  std::string debugger_command() const;

 private:
  class Task;

  void submit_task();  // in watch_task.cpp
  void fail();
  bool follow_file(const Document& document, Player& player);
  std::string status_of_file() const;
  size_t iterations() const;

  std::optional<check::WatchTarget> target_;
  Request request_;
  uint64_t count_ = 0;
  RunPtr run_;                    // the one of `versions_` that is in the document
  std::vector<RunPtr> versions_;  // the program's run and its copies
  check::Activity activity_ = check::Activity::checking;
  int process_id_ = 0;
  std::optional<check::ProgramEnd> end_;
  bool latest_is_wrong_ = false;
  bool has_failed_ = false;  // the watch itself has, as at a malformed record
  std::string output_;
  uint64_t output_bytes_ = 0;
  size_t followed_position_ = 0;  // where the cursor was last sent, to go along with a file
  // The worker lets the program go on while the run has fewer steps than this.
  std::shared_ptr<std::atomic<size_t>> wanted_steps_;
  Worker worker_;
};

}  // namespace kstep
