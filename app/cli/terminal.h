// What the command line shows besides its results: progress and notes, on standard error.
#pragma once

#include <string_view>
#include <thread>
#include <vector>

#include "engine/base/progress.h"

namespace kstep::cli {

// Shows a job's progress while it lives, if standard error is a terminal. Ctrl-C or a kill cancels the job,
// so that it leaves no half-written file; a second one ends the program at once. There is one at a time.
class Terminal {
 public:
  Terminal();
  ~Terminal();

  Progress& progress() { return progress_; }
  void print_notes(const std::vector<std::string>& notes);
  // Ends the showing of progress. Throws if standard output does not take all of it.
  void print_result(std::string_view text);

 private:
  void erase_line();

  Progress progress_;
  std::mutex mutex_;
  bool line_shown_ = false;
  std::jthread display_;
};

}  // namespace kstep::cli
