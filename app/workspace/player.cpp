// Moves through a run by half-steps, by goals and by the clock, and keeps a second run level with it.
#include "app/workspace/player.h"

#include <cmath>

namespace kstep {

void Player::stand(Standing standing) {
  playing_ = false;
  runs_ = std::move(standing.runs);
  main_.put(std::move(standing.run), standing.cursor);
  set_rival(std::move(standing.rival));
}

// The end of one run is compared with the end of the other.
void Player::set_rival(RunPtr rival) {
  rival_.put(std::move(rival), 0);
  if (!main_.goal()) wanted_ = step()->is_last() ? SIZE_MAX : 0;
  level_rival();
}

size_t Player::linked_position() const {
  if (rival() == nullptr || !step()->is_last()) return cursor();
  return std::max(cursor(), rival_.goal() && wanted_ != SIZE_MAX ? wanted_ : rival_.cursor());
}

void Player::move(int64_t half_steps) {
  const std::optional<Goal>& goal = main_.goal();
  const bool queued = half_steps > 0 && goal && !playing_ && !goal->test && goal->position != SIZE_MAX &&
                      goal->position > cursor();
  const auto from = static_cast<int64_t>(queued ? goal->position : linked_position());
  const auto position = static_cast<size_t>(std::max<int64_t>(0, from + half_steps));
  if (queued) {
    main_.press_on({wanted_ = position});
  } else {
    seek({position});
  }
}

void Player::seek(Goal goal) {
  playing_ = false;
  wanted_ = goal.test ? 0 : goal.position;
  main_.seek(std::move(goal));
  level_rival();
}

void Player::run_to_breakpoint(bool backwards) {
  if (backwards) {
    pause();
    main_.seek_back(breakpoints);
  } else {
    seek({SIZE_MAX, {}, breakpoints});
  }
}

void Player::play(size_t half_steps) {
  if (at_end()) seek({0});
  pause();
  playing_ = true;
  beat_s_ = cursor() == 0 && steps().back()->is_last() ? NAN : -INFINITY;  // a replay lingers on its start
  resumed_at_ = cursor();
  play_until_ = half_steps == SIZE_MAX ? SIZE_MAX : linked_position() + half_steps;
}

void Player::hurry() { seek({play_until_, {}, breakpoints}); }

void Player::pause() {
  main_.stop();
  rival_.stop();
  wanted_ = linked_position();
  playing_ = false;
}

bool Player::tick(double now_s) {
  if (empty()) return false;
  const auto cursors = [&] { return std::pair(cursor(), rival_.cursor()); };
  const std::pair before = cursors();
  main_.pursue();
  level_rival();
  if (std::isnan(beat_s_)) beat_s_ = now_s;
  if (playing_ && arrived() &&
      (at_end() || linked_position() >= play_until_ || (hit() && cursor() != resumed_at_)))
    playing_ = false;
  if (playing_ && arrived() && now_s >= beat_s_ + 1 / speed_) {
    // Keeps the beat, but does not hurry to make up for a slow step.
    beat_s_ = now_s < beat_s_ + 2 / speed_ ? beat_s_ + 1 / speed_ : now_s;
    wanted_ =
        std::min(play_until_, linked_position() + (std::isinf(speed_) && step()->is_assignment() ? 2 : 1));
    if (!step()->is_last()) main_.press_on({wanted_, {}, breakpoints});
    if (cursors() == before || wanted_ >= steps().size()) main_.pursue();
    level_rival();
  }
  return cursors() != before;
}

void Player::level_rival() {
  if (rival() == nullptr) return;
  const size_t position = step()->is_last() ? std::max(cursor(), wanted_) : cursor();
  const std::optional<Goal>& goal = rival_.goal();
  if (goal && position >= goal->position) {
    rival_.press_on({position});
    rival_.pursue();
  } else if (goal || position < rival_.cursor() ||
             (position > rival_.cursor() && !rival_.step()->is_last())) {
    rival_.seek({position});
  }
}

std::optional<Progress::State> Player::progress() const {
  const std::optional<Progress::State> state = main_.worker().progress();
  return state ? state : rival_.worker().progress();
}

}  // namespace kstep
