// What the workspace has to tell or ask the user: a problem, a notice and a question. Hosts only read them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/errors.h"

namespace kstep {

class Notifications {
 public:
  // A failure stays on the screen until the user moves on. The open run is as it was before it.
  void report(const std::exception_ptr& failure);
  // Says where the problem arose, such as a line of a lesson.
  void locate_problem(const std::string& place);
  void clear_problem();
  const std::optional<Problem>& problem() const { return problem_; }
  uint64_t problem_count() const { return problem_count_; }
  // The problem's exception, if it is an E. A host that can offer a remedy looks for its type.
  template <typename E>
  std::optional<E> problem_as() const {
    try {
      if (problem_) std::rethrow_exception(failure_);
    } catch (const E& error) {
      return error;
    } catch (const std::exception&) {
    }
    return std::nullopt;
  }

  // A passing remark, such as "Saved a.kstep". It replaces the one before.
  void say(std::string notice);
  const std::string& notice() const { return notice_; }
  // A notice that is also kept in `warnings`, for a host that has no screen to show it on.
  void warn(std::string notice);
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Holds `on_yes` back until the user answers. It replaces an earlier question.
  void ask(std::string question, std::function<void()> on_yes);
  void answer(bool yes);  // does nothing if no question is open
  const std::optional<std::string>& question() const { return question_; }
  uint64_t question_count() const { return question_count_; }

  // Rises with every change.
  uint64_t revision() const { return revision_; }

 private:
  std::optional<Problem> problem_;
  std::exception_ptr failure_;
  std::string notice_;
  std::vector<std::string> warnings_;
  std::optional<std::string> question_;
  std::function<void()> on_yes_;
  uint64_t problem_count_ = 0;
  uint64_t question_count_ = 0;
  uint64_t revision_ = 0;
};

}  // namespace kstep
