// Which states and half-steps a web page holds.
#pragma once

#include "app/workspace/workspace.h"

namespace kstep {

// A state of the workspace, and a range of its half-steps.
struct StepRange {
  Snapshot state;
  size_t first = 0;
  size_t last = 0;
};

// Goes through a lesson without waiting for its playing. A page gives a range for the state before each
// `play`, one for the half-steps that it plays, and one for the page's end.
class LessonRecorder {
 public:
  // It takes the workspace's host commands until `take_ranges`.
  LessonRecorder(Lesson lesson, Workspace& workspace);

  // Returns whether the lesson has ended.
  bool advance();
  std::vector<StepRange> take_ranges();

 private:
  void note_state();

  Workspace& workspace_;
  std::deque<bool> follows_play_;  // for each state that is still to be noted
  std::vector<StepRange> ranges_;
};

// Walks through a range of half-steps. It takes all of them if the budget allows, and otherwise leaves ever
// wider gaps, since a run changes most at its start. It always takes the last.
class Thinning {
 public:
  Thinning(size_t first, size_t last, double budget_bytes)
      : first_(first), last_(last), position_(first), spare_bytes_(budget_bytes) {}

  size_t position() const { return position_; }
  double fraction_done() const;
  // `bytes` is what the present half-step took. Returns false if that was the last.
  bool advance(double bytes);

 private:
  size_t first_;
  size_t last_;
  size_t position_;
  double spare_bytes_;
  double frame_bytes_ = 0;  // a running mean
  double frames_ = 0;
};

}  // namespace kstep
