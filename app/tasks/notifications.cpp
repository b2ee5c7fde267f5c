// What the workspace has to tell or ask the user.
#include "app/tasks/notifications.h"

#include <utility>

namespace kstep {

void Notifications::report(const std::exception_ptr& failure) {
  failure_ = failure;
  problem_ = Problem::of(failure);
  ++problem_count_;
  ++revision_;
}

void Notifications::locate_problem(const std::string& place) {
  problem_.value().message.insert(0, place + ": ");
  ++revision_;
}

void Notifications::clear_problem() {
  problem_.reset();
  failure_ = nullptr;
  ++revision_;
}

void Notifications::say(std::string notice) {
  notice_ = std::move(notice);
  ++revision_;
}

void Notifications::warn(std::string notice) {
  warnings_.push_back(notice);
  say(std::move(notice));
}

void Notifications::ask(std::string question, std::function<void()> on_yes) {
  question_ = std::move(question);
  on_yes_ = std::move(on_yes);
  ++question_count_;
  ++revision_;
}

void Notifications::answer(bool yes) {
  const std::function<void()> on_yes = std::exchange(on_yes_, nullptr);
  question_.reset();
  ++revision_;
  if (yes && on_yes) on_yes();
}

}  // namespace kstep
