// Moves through the runs of a timeline, and has steps computed when it reaches the end of what is known.
#pragma once

#include <array>

#include "app/workspace/job.h"
#include "app/workspace/worker.h"
#include "engine/cluster/timeline.h"

namespace kstep {

// In half-steps a second. The last means an iteration for every frame.
constexpr std::array<double, 7> kSpeeds = {0.5, 1, 2, 4, 10, 30, INFINITY};

// Where to go: the first step that is at `position` or passes `test`, or else the run's last.
struct Goal {
  size_t position = SIZE_MAX;
  std::function<bool(const Step&)> test;

  bool met_by(size_t at, const Step& step) const {
    return at >= position || step.is_last() || (test && test(step));
  }
};

class Player {
 public:
  explicit Player(Mailbox& mailbox) : worker_(mailbox) {}

  // Shows the first step of runs[best]. Earlier runs are kept if they are of the same data.
  void begin(std::shared_ptr<const Loaded> loaded, const std::vector<std::vector<StepPtr>>& runs,
             size_t best);
  // Goes on from the latest k-means step at or before the cursor, as a new run. The k-means must be
  // unaffected.
  void branch(std::shared_ptr<const Settings> settings);

  // Counts from where earlier moves will arrive, so that three key presses are three half-steps.
  void move(int64_t half_steps);
  void seek(Goal goal);
  void play();
  void pause();
  void set_speed(double speed) { speed_ = speed; }

  // Call before each frame. Returns whether the cursor moved.
  bool tick(double now_s);

  bool empty() const { return timeline_.run_count() == 0; }
  const Timeline& timeline() const { return timeline_; }
  const std::vector<StepPtr>& steps() const { return timeline_.steps(run_); }
  const std::vector<size_t>& event_positions() const { return timeline_.event_positions(run_); }
  size_t cursor() const { return cursor_; }
  const StepPtr& step() const { return steps()[cursor_]; }
  bool playing() const { return playing_; }
  bool arrived() const { return !goal_; }
  double speed() const { return speed_; }
  double pass_ms() const { return pass_ms_; }  // the latest assignment's
  const Worker& worker() const { return worker_; }

 private:
  struct Engine;

  void pursue_goal();
  void compute_towards(const Goal& goal);

  Timeline timeline_;
  Timeline::RunId run_ = 0;
  size_t cursor_ = 0;
  std::optional<Goal> goal_;
  size_t searched_ = 0;  // steps before this one do not meet the goal
  bool playing_ = false;
  double speed_ = 2;
  double beat_s_ = 0;  // when playing last took a step; NaN for "at the next tick"
  double pass_ms_ = 0;
  std::shared_ptr<Engine> engine_;
  Worker worker_;
};

}  // namespace kstep
