// Starts and stops a watch, keeps it level with the cursor, and says what the program is doing.
#include "app/playback/watch.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/text.h"

namespace kstep {

using check::Activity;

void Watch::start(Request request) {
  forget();
  target_ = request.target;
  request_ = std::move(request);
  wanted_steps_ = std::make_shared<std::atomic<size_t>>(0);
  submit_task();
}

void Watch::stop() {
  worker_.cancel();
  for (const RunPtr& run : versions_) run->close();
}

void Watch::add_copy(const RunPtr& original, RunPtr copy) {
  if (std::ranges::count(versions_, original) > 0) versions_.push_back(std::move(copy));
}

void Watch::forget() {
  stop();
  ++count_;
  target_.reset();
  request_ = {};
  run_.reset();
  versions_.clear();
  activity_ = Activity::checking;
  process_id_ = 0;
  end_.reset();
  latest_is_wrong_ = false;
  has_failed_ = false;
  output_.clear();
  output_bytes_ = 0;
  followed_position_ = 0;
}

void Watch::fail() {
  stop();
  has_failed_ = true;
  request_.on_failure();
}

bool Watch::follow(const Document& document, Player& player) {
  if (!target_) return false;
  const auto is_of_same_data = [&](const RunPtr& run) {
    return run->job->options.source.location == request_.job->options.source.location;
  };
  const auto version = std::ranges::find_first_of(document.runs(), versions_);
  if (run_ ? version == document.runs().end() : std::ranges::none_of(document.runs(), is_of_same_data)) {
    forget();
    return true;
  }
  if (!run_) return false;
  run_ = *version;
  const bool is_awaited = &player.run() == run_.get() && player.cursor_of(RunRole::open).awaits_steps();
  *wanted_steps_ = is_awaited ? run_->steps().size() + 1 : 0;
  return !target_->is_held() && &player.run() == run_.get() && !player.playing() &&
         follow_file(document, player);
}

// Nothing holds the writer of a file, so a cursor on the latest step goes along with the new ones. Nor has a
// file an end, so the latest step takes its place as a target.
bool Watch::follow_file(const Document& document, Player& player) {
  const RunCursor& cursor = player.cursor_of(RunRole::open);
  const std::optional<SeekTarget>& target = cursor.target();
  if (!target_->has_program() && activity_ == Activity::running && cursor.awaits_steps() && target &&
      target->position == SIZE_MAX && !target->test)
    player.pause();
  if (!player.arrived()) return false;
  const size_t latest = run_->steps().size() - 1;
  const std::optional<size_t>& fault = run_->diagnosis->position;
  const size_t fault_ahead = fault && *fault > player.cursor() ? *fault : SIZE_MAX;
  const bool is_behind = player.cursor() == followed_position_ && player.cursor() < latest && !player.hit() &&
                         !run_->is_at_fault(player.cursor());
  if (is_behind) player.seek({std::min(latest, fault_ahead), {}, document.breakpoints()});
  if (is_behind || player.cursor() == latest) followed_position_ = latest;
  return is_behind;
}

bool Watch::is_busy() const {
  if (!is_active()) return false;
  const bool awaits_record = activity_ == Activity::running || activity_ == Activity::debugged;
  return activity_ == Activity::checking || (awaits_record && (!run_ || can_restart()));
}

std::optional<Progress::State> Watch::progress() const {
  return activity_ == Activity::checking && (!run_ || end_) ? worker_.progress() : std::nullopt;
}

size_t Watch::iterations() const { return run_ ? run_->diagnosis->iterations : 0; }

std::string Watch::status_of_file() const {
  const std::string file = quote(target_->file);
  if (!is_active()) return fmt::format("{} is no longer followed.", file);
  if (!run_) return fmt::format("Waiting for the first record in {}.", file);
  return fmt::format("Following {}, which has {} so far.", file, counted(iterations(), "iteration"));
}

std::string Watch::status() const {
  if (!target_) return "";
  if (gave_no_run()) return "The watch has failed, so this run is kstep's own.";
  if (!target_->has_program()) return status_of_file();
  const std::string when =
      iterations() == 0 ? "at its start" : fmt::format("after iteration {}", iterations());
  if (has_failed_)
    return fmt::format("The watch ended {}, because the next record could not be checked.", when);
  if (end_) return fmt::format("The program {} {}.", end_->words, when);
  if (!is_active()) return fmt::format("The program was {} {}.", can_restart() ? "ended" : "let go", when);
  const std::string process = process_id_ == 0 ? "The program" : fmt::format("Process {}", process_id_);
  if (activity_ == Activity::debugged) return process + " is stopped in a debugger. Continue it there.";
  if (activity_ == Activity::overdue)
    return fmt::format("{} sends no record, and may hang. To see where: {}", process, debugger_command());
  if (!run_) return process + " has not sent its start yet. This one is kstep's own.";
  if (activity_ != Activity::held) return process + " is running.";
  if (const std::optional<size_t> fault = run_->diagnosis->position;
      fault && *fault + 1 == run_->steps().size())
    return fmt::format("{} is held after its first wrong step. To debug it: {}", process, debugger_command());
  if (latest_is_wrong_ && run_->is_live())
    return fmt::format("{} is held {}, which is wrong too.", process, when);
  if (!run_->is_live()) return fmt::format("{} is held {}, which cannot be drawn.", process, when);
  return fmt::format("{} is held {}. {}", process, when,
                     iterations() == 0           ? "→ lets it take an iteration, and B runs it."
                     : run_->diagnosis->position ? "That step is right."
                                                 : "Every step so far is right.");
}

bool Watch::needs_attention() const {
  if (has_failed_ || end_) return has_failed_ || end_->failed;
  const bool is_wrong_again = latest_is_wrong_ && run_ && !run_->is_at_fault(run_->steps().size() - 1);
  return is_active() && (activity_ == Activity::overdue || is_wrong_again);
}

std::string Watch::debugger_command() const {
  return is_active() && !end_ && process_id_ != 0 ? fmt::format("gdb -p {}", process_id_) : "";
}

}  // namespace kstep
