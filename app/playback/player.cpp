// Moves through the open run, and keeps the compared run level with it.
#include "app/playback/player.h"

#include <cmath>

namespace kstep {

void Player::select(const RunSelection& selection) {
  playing_ = false;
  open_.open(selection.run, selection.cursor);
  set_compared(selection.compared);
}

// The end of one run is compared with the end of the other.
void Player::set_compared(RunPtr compared) {
  compared_.open(std::move(compared), 0);
  if (!open_.target()) wanted_ = step()->is_last() ? SIZE_MAX : 0;
  sync_compared();
}

bool Player::at_end() const {
  if (!step()->is_last() || compared() == nullptr) return step()->is_last();
  const Run& other = *compared_.run();
  return compared_.step()->is_last() || (other.is_live() && compared_.cursor() + 1 == other.steps().size());
}

size_t Player::linked_position() const {
  if (compared() == nullptr || !step()->is_last()) return cursor();
  return std::max(cursor(), compared_.target() && wanted_ != SIZE_MAX ? wanted_ : compared_.cursor());
}

void Player::move(int64_t half_steps) {
  const std::optional<SeekTarget>& target = open_.target();
  const bool queued = half_steps > 0 && target && !playing_ && !target->test &&
                      target->position != SIZE_MAX && target->position > cursor();
  const auto from = static_cast<int64_t>(queued ? target->position : linked_position());
  auto position = static_cast<size_t>(std::max<int64_t>(0, from + half_steps));
  // A watched program takes whole iterations, whose updates lie at the even positions.
  if (run().is_live() && position >= steps().size()) position += position % 2;
  if (queued) {
    wanted_ = position;
    open_.extend_target({position});
  } else {
    seek({position});
  }
}

void Player::step_past_edit() {
  if (step()->phase == Phase::edit) move(1);
}

void Player::seek(SeekTarget target) {
  playing_ = false;
  wanted_ = target.test ? 0 : target.position;
  open_.seek(std::move(target));
  sync_compared();
}

void Player::run_to_breakpoint(bool backwards) {
  if (backwards) {
    pause();
    open_.seek_back(document_.breakpoints());
  } else {
    seek({SIZE_MAX, {}, document_.breakpoints()});
  }
}

void Player::play(size_t half_steps) {
  if (at_end()) seek({0});
  pause();
  playing_ = true;
  last_step_s_ = cursor() == 0 && steps().back()->is_last()
                     ? NAN
                     : -INFINITY;  // a replay shows its start for one interval
  resumed_at_ = cursor();
  play_until_ = half_steps == SIZE_MAX ? SIZE_MAX : linked_position() + half_steps;
}

void Player::skip_playing() { seek({play_until_, {}, document_.breakpoints()}); }

void Player::pause() {
  open_.stop();
  compared_.stop();
  wanted_ = linked_position();
  playing_ = false;
}

bool Player::update(double now_s) {
  const auto cursors = [&] { return std::pair(cursor(), compared_.cursor()); };
  const std::pair before = cursors();
  open_.advance();
  sync_compared();
  if (std::isnan(last_step_s_)) last_step_s_ = now_s;
  const bool is_stopped = hit() || (run().was_watched && run().diagnosis->position == cursor());
  if (playing_ && arrived() &&
      (at_end() || linked_position() >= play_until_ || (is_stopped && cursor() != resumed_at_)))
    playing_ = false;
  // A repair move stays long enough for its caption to be read, unless playing is fast.
  const double interval_s = step()->repair && speed_ <= 4 ? kRepairSeconds : 1 / speed_;
  if (playing_ && arrived() && now_s >= last_step_s_ + interval_s) {
    // Keeps an even pace, but does not speed up to make up for a slow step.
    last_step_s_ = now_s < last_step_s_ + 2 / speed_ ? last_step_s_ + 1 / speed_ : now_s;
    wanted_ =
        std::min(play_until_, linked_position() + (std::isinf(speed_) && step()->is_assignment() ? 2 : 1));
    if (!step()->is_last()) open_.extend_target({wanted_, {}, document_.breakpoints()});
    if (cursors() == before || wanted_ >= steps().size()) open_.advance();
    sync_compared();
  }
  return cursors() != before;
}

void Player::sync_compared() {
  if (compared() == nullptr) return;
  size_t position = step()->is_last() ? std::max(cursor(), wanted_) : cursor();
  // A watched program goes on only while its run is the open one.
  if (const Run& other = *compared_.run(); other.was_watched)
    position = std::min(position, other.steps().size() - 1);
  const std::optional<SeekTarget>& target = compared_.target();
  if (target && position >= target->position) {
    compared_.extend_target({position});
    compared_.advance();
  } else if (target || position < compared_.cursor() ||
             (position > compared_.cursor() && !compared_.step()->is_last())) {
    compared_.seek({position});
  }
}

std::optional<Progress::State> Player::progress() const {
  const std::optional<Progress::State> state = open_.worker().progress();
  return state ? state : compared_.worker().progress();
}

}  // namespace kstep
