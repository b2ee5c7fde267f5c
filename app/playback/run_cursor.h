// A cursor in one run. It has steps computed when it reaches the end of what is known, and tests breakpoints
// on the worker that computes them, so that it never overshoots. In a live run it waits for the steps
// instead, and stops at the first fault.
#pragma once

#include <utility>

#include "app/document/run.h"
#include "app/tasks/compute_context.h"
#include "app/tasks/worker.h"
#include "engine/analysis/breakpoints.h"

namespace kstep {

// Where to go: the first step that is at `position` or passes `test`, or else the run's last. With
// breakpoints, the way there leads on from the cursor, and ends at the first hit.
struct SeekTarget {
  size_t position = SIZE_MAX;
  std::function<bool(const Step&)> test;
  std::vector<Breakpoint> breakpoints;

  bool met_by(size_t at, const Step& step) const {
    return at >= position || step.is_last() || (test && test(step));
  }
};

class RunCursor {
 public:
  explicit RunCursor(Mailbox& mailbox) : worker_(mailbox) {}

  void open(RunPtr run, size_t cursor);  // null for none
  void seek(SeekTarget target);
  // Like `seek`, for a target beyond the present one. The steps that are being computed are kept.
  void extend_target(SeekTarget target);
  // To the latest hit before the cursor, or else to the start.
  void seek_back(std::vector<Breakpoint> breakpoints);
  void stop();
  void set_hit(std::optional<Hit> hit) { hit_ = std::move(hit); }
  void advance();  // call before each frame

  const RunPtr& run() const { return run_; }
  size_t cursor() const { return cursor_; }
  const StepPtr& step() const { return run_->steps()[cursor_]; }
  const std::optional<SeekTarget>& target() const { return target_; }
  // Whether its target lies beyond the steps that a watched program has sent.
  bool awaits_steps() const { return target_ && run_->is_live() && next_ >= run_->steps().size(); }
  const std::optional<Hit>& hit() const { return hit_; }  // that brought the cursor to where it is
  double pass_ms() const { return pass_ms_; }             // the latest assignment's
  double take_compute_ms() { return std::exchange(compute_ms_, 0); }  // spent on steps since the last call
  const Worker& worker() const { return worker_; }

 private:
  void visit(size_t position, std::optional<Hit> hit);
  void compute_on_worker();

  RunPtr run_;
  size_t cursor_ = 0;
  std::optional<SeekTarget> target_;
  size_t next_ = 0;  // the first position that has not been tested against the target
  std::optional<Hit> hit_;
  double pass_ms_ = 0;
  double compute_ms_ = 0;
  std::shared_ptr<ComputeContext> compute_;
  Worker worker_;
};

}  // namespace kstep
