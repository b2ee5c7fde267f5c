// Which page of a lesson is shown, and which commands must be given to reach another.
//
// A page always starts from the state in which the page before it ended, whatever the user has tried since.
// That makes going back exact, and keeps the captions true.
#pragma once

#include <utility>

#include "app/lessons/lesson.h"
#include "app/persistence/workspace_file.h"

namespace kstep {

class LessonPlayer {
 public:
  // A command to give or, with none, the end of a page.
  struct Item {
    std::optional<ScriptLine> line;
    size_t page = 0;
    bool skips_playing = false;  // its page is only on the way, or has been seen before
  };

  explicit LessonPlayer(Lesson lesson) : lesson_(std::move(lesson)) {}

  // Queues the items that lead to a page, and returns the state to start from. Null means the beginning.
  const Snapshot* turn_to(size_t page);
  void skip_playing();

  bool busy() const { return !queue_.empty(); }
  Item take_item();
  // Keeps the state in which a page ended, the first time that it does.
  void end_page(size_t page, Snapshot state);
  // Leaves the page unfinished. Its commands are given again on the way to the next.
  void interrupt() { queue_.clear(); }

  // Where the user was when a page was turned after changes of their own, so that undo can lead back there.
  void keep_for_undo(RunSelection selection) { left_behind_ = std::move(selection); }
  std::optional<RunSelection> take_kept_for_undo() { return std::exchange(left_behind_, std::nullopt); }

  const Lesson& lesson() const { return lesson_; }
  size_t page() const { return page_; }
  size_t page_under_way() const { return queue_.front().page; }  // valid while it is busy
  const std::string& place() const { return place_; }            // of the latest command

 private:
  Lesson lesson_;
  size_t page_ = 0;
  std::vector<Snapshot> page_ends_;  // of the pages that have been reached, from the first on
  std::deque<Item> queue_;
  std::string place_;
  std::optional<RunSelection> left_behind_;
};

}  // namespace kstep
