// Takes script commands from another program over inherited pipes, and answers each once it has had its whole
// effect. docs/scripting.md describes the lines.
#pragma once

#include <QSocketNotifier>
#include <QTimer>
#include <deque>

#include "app/workbench/main_window.h"
#include "engine/base/descriptor.h"

namespace kstep {

class CommandChannel {
 public:
  // `pipes` is "READ,WRITE", the numbers of the two descriptors. It tells the other program "ready".
  CommandChannel(MainWindow& window, const std::string& pipes);

  // For when the event loop has ended. It tells the other program "closed", and then answers `export run`
  // until that program has no more to say, so that the last state is not lost to it.
  void finish();

 private:
  void read_lines();
  void give_next();
  void answer(const std::optional<Problem>& problem);
  std::optional<Problem> carry_out_after_closing(const std::string& line);

  MainWindow& window_;
  Descriptor commands_;
  Descriptor answers_;
  QSocketNotifier readable_{QSocketNotifier::Read};
  QTimer next_;
  std::string unfinished_line_;
  std::deque<std::string> lines_;  // not yet answered
  bool under_way_ = false;         // the first of them has been given to the script runner
  bool has_ended_ = false;         // the other program has sent an empty line, or closed its end
};

}  // namespace kstep
