// Where a lesson stands, and what must be done to reach a page.
//
// A page always sets out from the state in which the one before it ended by itself, whatever the user has
// tried since. That is what makes going back exact, and keeps the captions true.
#pragma once

#include "app/lessons/lesson.h"
#include "app/persistence/workspace_file.h"

namespace kstep {

class LessonPlayer {
 public:
  // A command to give or, with none, the end of a page.
  struct Cue {
    ScriptLine line;
    size_t page = 0;
    bool hurried = false;  // it is only on the way to the page that is wanted
  };

  explicit LessonPlayer(Lesson lesson) : lesson_(std::move(lesson)) {}

  // Queues the cues that lead to a page, and returns the state to set out from. Null means the beginning.
  const Snapshot* turn_to(size_t page) {
    const bool onwards = page == page_ + 1 || ends_.empty();
    const size_t first = std::min(ends_.size(), onwards ? page : page + 1);
    cues_.clear();
    for (size_t at = first; at <= page; ++at) {
      for (const ScriptLine& line : lesson_.pages[at].commands)
        cues_.push_back({line, at, at < page || !onwards});
      cues_.push_back({{}, at});
    }
    page_ = page;
    return first == 0 ? nullptr : &ends_[first - 1];
  }

  void hurry() {
    for (Cue& cue : cues_) cue.hurried = true;
  }

  bool busy() const { return !cues_.empty(); }
  Cue take_cue() {
    Cue cue = std::move(cues_.front());
    cues_.pop_front();
    place_ = cue.line.place;
    return cue;
  }
  void end_page(size_t page, Snapshot state) {
    if (page == ends_.size()) ends_.push_back(std::move(state));
  }
  // The page is left unfinished, and is gone through again on the way to the next.
  void interrupt() { cues_.clear(); }

  const Lesson& lesson() const { return lesson_; }
  size_t page() const { return page_; }
  size_t page_under_way() const { return cues_.front().page; }  // while it is busy
  const std::string& place() const { return place_; }           // of the latest command

 private:
  Lesson lesson_;
  size_t page_ = 0;
  std::vector<Snapshot> ends_;  // of the first so many pages
  std::deque<Cue> cues_;
  std::string place_;
};

}  // namespace kstep
