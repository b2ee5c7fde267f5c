// The lines of a trace, as a program writes them. docs/watching.md describes what the pipes carry.
#pragma once

#include <functional>

#include "engine/base/process.h"
#include "engine/base/stopwatch.h"
#include "engine/check/check.h"
#include "engine/check/live/growing_file.h"
#include "engine/check/live/watch_target.h"

namespace kstep::check {

// Each is optional, and is called on the thread that reads the trace.
struct LiveHooks {
  std::function<bool()> may_go_on;  // asked again and again while the program is held
  std::function<void(Activity, int process_id)> on_activity;
  // Takes the program's standard output and error. Without it, they go to our standard error.
  std::function<void(std::string_view)> on_output;
  std::optional<double>
      timeout_s;  // a program that sends nothing for this long, with its trace open, is ended
};

// For one thread, which it blocks. Every wait ends in Cancelled when `progress` is cancelled. Destroying it
// ends the program that it started.
class LiveTrace {
 public:
  // Starts the program. Throws an InputError if that fails.
  LiveTrace(const WatchTarget& target, LiveHooks hooks, const Progress& progress);

  // Waits for the first record, and leaves it to `next_line`. Throws an InputError if there will be none.
  void wait_for_start();
  // Lets the program go on, and waits for its next record. Empty once the trace has ended.
  std::optional<std::string> next_line();
  // Call it once the trace has ended. It waits for the program to exit. With no program, the words are empty.
  ProgramEnd wait_for_end();

  // The program's name, or the file's.
  const std::string& name() const { return name_; }
  // Where the trace's file lies, and so its files of labels. It is known once the first record has come.
  const std::string& folder() const { return folder_; }
  bool was_rewritten() const { return file_ && file_->was_rewritten(); }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void start_program(const WatchTarget& target);
  void hold();
  std::optional<std::string> wait_for_line();
  bool take_message(std::string_view line);
  bool receive();
  void forward_output();
  bool has_ended() const;
  bool is_debugged();
  bool keep_waiting(double further_s);
  void go_ahead() const;
  void set_activity(Activity activity);

  LiveHooks hooks_;
  const Progress& progress_;
  std::string name_;
  std::string folder_ = ".";
  std::optional<GrowingFile> file_;
  Descriptor records_;  // it is closed when all its writers have gone
  Descriptor resume_;
  Descriptor output_;
  std::optional<Process> process_;  // after the pipes, so that it is ended before they close

  std::string buffer_;  // received, and not yet returned as a line
  size_t scanned_ = 0;  // the bytes of `buffer_` that are known to hold no line's end
  std::optional<std::string> start_;
  std::optional<Activity> activity_;
  int process_id_ = 0;  // of the process that writes the trace, which a script may have started
  bool is_opened_ = false;
  bool is_closed_ = false;
  std::string failure_;  // that the writer gave as its reason for closing
  bool is_held_ = false;
  bool timed_out_ = false;
  double waited_s_ = 0;  // for the present line
  double longest_wait_s_ = 0;
  Stopwatch since_debugger_poll_;
  bool was_debugged_ = false;  // at that poll
  std::vector<std::string> notes_;
};

}  // namespace kstep::check
