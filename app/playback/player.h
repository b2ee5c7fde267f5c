// Moves through the open run by half-steps, to targets and by the clock, and keeps the compared run level
// with it.
#pragma once

#include <array>

#include "app/document/document.h"
#include "app/playback/run_cursor.h"
#include "app/view/pane.h"

namespace kstep {

// In half-steps a second. The last means an iteration for every frame.
constexpr std::array<double, 7> kSpeeds = {0.5, 1, 2, 4, 10, 30, INFINITY};
constexpr double kUsualSpeed = 2;
constexpr double kRepairSeconds = 3;

class Player {
 public:
  Player(Mailbox& mailbox, const Document& document)
      : document_(document), open_(mailbox), compared_(mailbox) {}

  void select(const RunSelection& selection);
  void set_compared(RunPtr compared);  // null for none
  RunSelection selection() const { return {document_.runs(), open_.run(), cursor(), compared_.run()}; }

  // Counts from where earlier moves will arrive, so that three key presses are three half-steps.
  void move(int64_t half_steps);
  // If the cursor is on an edit, moves on to the assignment that shows its effect.
  void step_past_edit();
  void seek(SeekTarget target);
  // These two pause at breakpoints.
  void run_to_breakpoint(bool backwards);
  void play(size_t half_steps = SIZE_MAX);
  void skip_playing();  // goes at once to where playing would end
  void pause();
  void set_hit(std::optional<Hit> hit) { open_.set_hit(std::move(hit)); }
  void set_speed(double speed) { speed_ = speed; }

  // Call before each frame. Returns whether a cursor moved.
  bool update(double now_s);

  // These need a run to be open.
  const Run& run() const { return *open_.run(); }
  const std::vector<StepPtr>& steps() const { return run().steps(); }
  size_t cursor() const { return open_.cursor(); }
  const StepPtr& step() const { return open_.step(); }
  const std::optional<Hit>& hit() const { return open_.hit(); }
  // The cursor of the run beside the open one, or null. It is at the same half-step, or at its own end. If
  // its run is the longer, it goes on alone past the end of the open run.
  const RunCursor* compared() const { return compared_.run() ? &compared_ : nullptr; }
  const RunCursor& cursor_of(RunRole role) const { return role == RunRole::open ? open_ : compared_; }

  // The farther of the two cursors, or the compared cursor's target.
  size_t linked_position() const;
  bool playing() const { return playing_; }
  bool arrived() const { return !open_.target() && !compared_.target(); }
  bool at_end() const;
  double speed() const { return speed_; }
  double pass_ms() const { return open_.pass_ms(); }
  // The time spent on new steps of both runs since the last call.
  double take_compute_ms() { return open_.take_compute_ms() + compared_.take_compute_ms(); }
  std::optional<Progress::State> progress() const;

 private:
  void sync_compared();

  const Document& document_;
  RunCursor open_;
  RunCursor compared_;
  size_t wanted_ =
      0;  // the position asked for, which the compared run goes on to once the open run has ended
  bool playing_ = false;
  double speed_ = kUsualSpeed;
  size_t play_until_ = SIZE_MAX;
  double last_step_s_ = 0;  // when playing last took a step; NaN for "at the next tick"
  size_t resumed_at_ = 0;   // a breakpoint there does not pause playing again
};

}  // namespace kstep
