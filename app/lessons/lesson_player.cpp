// Which page of a lesson is shown, and which commands must be given to reach another.
#include "app/lessons/lesson_player.h"

namespace kstep {

const Snapshot* LessonPlayer::turn_to(size_t page) {
  // The next page is played. Any other shows its end at once, from the saved state if there is one.
  const bool plays = page == page_ + 1 || page_ends_.empty();
  const size_t first = std::min(page_ends_.size(), plays ? page : page + 1);
  queue_.clear();
  for (size_t at = first; at <= page; ++at) {
    for (const ScriptLine& line : lesson_.pages[at].commands)
      queue_.push_back({line, at, at < page || !plays});
    queue_.push_back({std::nullopt, at});
  }
  page_ = page;
  return first == 0 ? nullptr : &page_ends_[first - 1];
}

void LessonPlayer::skip_playing() {
  for (Item& item : queue_) item.skips_playing = true;
}

LessonPlayer::Item LessonPlayer::take_item() {
  Item item = std::move(queue_.front());
  queue_.pop_front();
  place_ = item.line ? item.line->place : "";
  return item;
}

void LessonPlayer::end_page(size_t page, Snapshot state) {
  if (page == page_ends_.size()) page_ends_.push_back(std::move(state));
}

}  // namespace kstep
