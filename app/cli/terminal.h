// What the command line shows besides its results: progress and notes, on standard error.
#pragma once

#include <string_view>
#include <thread>
#include <vector>

#include "engine/base/progress.h"

namespace kstep::cli {

// Shows a job's progress while it lives, if standard error is a terminal. Ctrl-C or a kill cancels the job,
// so that it leaves no half-written file; a second one ends the program at once. Only one Terminal may
// exist at a time.
class Terminal {
 public:
  Terminal();
  ~Terminal();

  Progress& progress() { return progress_; }
  // Words the settings that the notes mention as flags, and skips empty notes.
  void print_notes(const std::vector<std::string>& notes);
  // Writes to standard output, and stops showing progress. A long result may come in several calls. Throws a
  // MachineError if the write fails, and Cancelled if a signal comes while it waits for a full pipe.
  void print_result(std::string_view text);
  // The same for one line of a result that comes slowly. Progress goes on being shown.
  void print_line(const std::string& line);

 private:
  void write_out(std::string_view text);
  void erase_line();

  Progress progress_;
  std::mutex mutex_;
  bool line_shown_ = false;
  std::jthread display_;
};

}  // namespace kstep::cli
