// Moves through the runs of a timeline, and has steps computed when it reaches the end of what is known.
#include "app/workspace/player.h"

#include <cmath>

namespace kstep {

// The back end is made and used on the worker alone.
struct Player::Engine {
  std::shared_ptr<const Loaded> loaded;
  std::unique_ptr<Backend> backend;
};

void Player::begin(std::shared_ptr<const Loaded> loaded, const std::vector<std::vector<StepPtr>>& runs,
                   size_t best) {
  pause();
  if (!engine_ || engine_->loaded != loaded) {
    engine_ = std::make_shared<Engine>(Engine{std::move(loaded)});
    timeline_ = {};
    pass_ms_ = 0;
  }
  for (size_t i = 0; i < runs.size(); ++i) {
    const Timeline::RunId run = timeline_.add_run(runs[i].front());
    for (size_t at = 1; at < runs[i].size(); ++at) timeline_.extend(run, runs[i][at]);
    if (i == best) run_ = run;
  }
  cursor_ = 0;
}

void Player::branch(std::shared_ptr<const Settings> settings) {
  pause();
  while (step()->stage != Stage::kmeans) --cursor_;
  run_ = timeline_.fork(run_, cursor_, std::move(settings));
}

void Player::move(int64_t half_steps) {
  const bool queued = half_steps > 0 && goal_ && !playing_ && !goal_->test && goal_->position != SIZE_MAX;
  const auto from = static_cast<int64_t>(queued ? goal_->position : cursor_);
  const Goal goal{static_cast<size_t>(std::max<int64_t>(0, from + half_steps))};
  if (queued) {
    goal_ = goal;  // the steps under way are wanted still
  } else {
    seek(goal);
  }
}

void Player::seek(Goal goal) {
  pause();
  goal_ = std::move(goal);
  searched_ = 0;
  pursue_goal();
}

void Player::play() {
  pause();
  if (step()->is_last()) cursor_ = 0;
  playing_ = true;
  beat_s_ = cursor_ == 0 && steps().back()->is_last() ? NAN : -INFINITY;  // a replay lingers on its start
}

void Player::pause() {
  worker_.cancel();
  goal_.reset();
  playing_ = false;
}

bool Player::tick(double now_s) {
  if (empty()) return false;
  const size_t before = cursor_;
  pursue_goal();
  if (std::isnan(beat_s_)) beat_s_ = now_s;
  if (playing_ && !goal_ && step()->is_last()) playing_ = false;
  if (playing_ && !goal_ && now_s >= beat_s_ + 1 / speed_) {
    // Keeps the beat, but does not hurry to make up for a slow step.
    beat_s_ = now_s < beat_s_ + 2 / speed_ ? beat_s_ + 1 / speed_ : now_s;
    searched_ = cursor_;
    goal_ = Goal{cursor_ + (std::isinf(speed_) && step()->is_assignment() ? 2 : 1)};
    if (cursor_ == before || goal_->position >= steps().size()) pursue_goal();
  }
  return cursor_ != before;
}

void Player::pursue_goal() {
  if (!goal_) return;
  for (; searched_ < steps().size(); ++searched_) {
    cursor_ = searched_;
    if (goal_->met_by(searched_, *steps()[searched_])) {
      goal_.reset();
      return;
    }
  }
  if (!worker_.busy()) compute_towards(*goal_);
}

void Player::compute_towards(const Goal& goal) {
  auto task = [this, goal, engine = engine_, tip = steps().back(),
               at = steps().size() - 1](const Worker::Context& context) mutable {
    if (!engine->backend) engine->backend = engine->loaded->device.make_backend();
    Fitter fitter{engine->loaded->data, *engine->backend, context.progress};
    while (!goal.met_by(at, *tip)) {
      fitter.times = {};
      tip = next_step(*tip, fitter);
      ++at;
      context.reply([this, tip, ms = fitter.times.assign] {
        timeline_.extend(run_, tip);
        if (tip->is_assignment()) pass_ms_ = ms;
      });
    }
  };
  worker_.submit(task, [this] { pause(); });
}

}  // namespace kstep
