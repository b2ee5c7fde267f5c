// Moves through a run by half-steps, by goals and by the clock, and keeps a second run level with it.
#pragma once

#include <array>

#include "app/playback/run_cursor.h"

namespace kstep {

// In half-steps a second. The last means an iteration for every frame.
constexpr std::array<double, 7> kSpeeds = {0.5, 1, 2, 4, 10, 30, INFINITY};
constexpr double kUsualSpeed = 2;

class Player {
 public:
  explicit Player(Mailbox& mailbox) : main_(mailbox), compared_(mailbox) {}

  void select_run(RunSelection selection);
  void set_compared(RunPtr compared);  // null for none
  RunSelection selection() const { return {runs_, main_.run(), cursor(), compared_.run()}; }

  // Counts from where earlier moves will arrive, so that three key presses are three half-steps.
  void move(int64_t half_steps);
  void seek(SeekTarget target);
  // These two pause at breakpoints.
  void run_to_breakpoint(bool backwards);
  void play(size_t half_steps = SIZE_MAX);
  void hurry();  // goes at once to where playing would end
  void pause();
  void set_hit(std::optional<Hit> hit) { main_.set_hit(std::move(hit)); }
  void set_speed(double speed) { speed_ = speed; }

  // Call before each frame. Returns whether a cursor moved.
  bool tick(double now_s);

  bool empty() const { return runs_.empty(); }
  const std::vector<RunPtr>& runs() const { return runs_; }
  const Run& run() const { return *main_.run(); }
  const std::vector<StepPtr>& steps() const { return run().steps(); }
  size_t cursor() const { return main_.cursor(); }
  const StepPtr& step() const { return main_.step(); }
  const std::optional<Hit>& hit() const { return main_.hit(); }
  // The run beside it, or null. It is at the same half-step, or at its own end; it alone goes on past the
  // other's end.
  const RunCursor* compared() const { return compared_.run() ? &compared_ : nullptr; }

  // The farther of the two cursors, or where the rival is bound for.
  size_t linked_position() const;
  bool playing() const { return playing_; }
  bool arrived() const { return !main_.target() && !compared_.target(); }
  bool at_end() const { return step()->is_last() && (compared() == nullptr || compared_.step()->is_last()); }
  double speed() const { return speed_; }
  double pass_ms() const { return main_.pass_ms(); }
  double spent_ms() const { return main_.spent_ms(); }
  std::optional<Progress::State> progress() const;

  std::vector<Breakpoint> breakpoints = kUsualBreakpoints;

 private:
  void level_compared();

  std::vector<RunPtr> runs_;
  RunCursor main_;
  RunCursor compared_;
  size_t wanted_ = 0;  // the position asked for, which counts for the rival once the main run has ended
  bool playing_ = false;
  double speed_ = kUsualSpeed;
  size_t play_until_ = SIZE_MAX;
  double beat_s_ = 0;      // when playing last took a step; NaN for "at the next tick"
  size_t resumed_at_ = 0;  // a breakpoint there does not pause playing again
};

}  // namespace kstep
