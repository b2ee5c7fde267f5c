// Where the records of a live trace come from, and what their writer is doing.
#pragma once

#include <string>
#include <vector>

namespace kstep::check {

// A program alone sends its records through pipes, and is held at each. With a file as well, the program is
// started and the file is followed. A file alone is followed whoever writes it.
struct WatchTarget {
  std::vector<std::string> program;  // and its arguments
  std::string file;
  // In place of both, for a program that has started kstep: the inherited descriptors from which the records
  // are read, and to which the go-aheads are written, as in "3,4".
  std::string pipes;

  bool is_held() const { return file.empty(); }
  bool has_program() const { return !program.empty() || !pipes.empty(); }
};

enum class Activity {
  checking,  // kstep is at work on what has come
  held,      // the program waits for kstep's go-ahead
  running,   // kstep waits for the program
  debugged,  // as `running`, but a debugger has stopped the program
  overdue,   // as `running`, for so long that the program may hang
};

}  // namespace kstep::check
