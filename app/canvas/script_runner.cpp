// Gives a script's commands to a workspace.
#include "app/canvas/script_runner.h"

#include <fmt/format.h>

#include <algorithm>

namespace kstep {

ScriptRunner::ScriptRunner(Workspace& workspace, Script script)
    : workspace_(workspace), script_(std::move(script)) {}

void ScriptRunner::advance(double now_s, bool shown) {
  now_s_ = now_s;
  if (finished()) return;
  if (current_ && workspace_.notifications().problem()) return fail(*workspace_.notifications().problem());
  if (current_ && workspace_.tasks().interruptions() != interruptions_) return fail(Problem::of(Cancelled()));
  if (!workspace_.settled() || !shown || now_s < wait_until_s_ ||
      (wait_for_pause_ && workspace_.player().playing()))
    return;
  wait_for_pause_ = false;
  current_.reset();
  if (!script_.empty()) {
    ScriptLine line = std::move(script_.front());
    script_.pop_front();
    give(std::move(line));
  } else if (request_) {
    give_request();
  } else if (request_done_) {
    std::exchange(request_done_, {})(std::nullopt);
  }
}

void ScriptRunner::give(ScriptLine line) {
  current_.emplace(std::move(line));
  workspace_.execute(current_->command, CommandSource::script);
  interruptions_ = workspace_.tasks().interruptions();
}

void ScriptRunner::add_request(Command command, Done done) {
  request_.emplace(std::move(command));
  request_done_ = std::move(done);
}

void ScriptRunner::give_request() {
  ScriptLine line{*std::exchange(request_, std::nullopt)};
  // If the data could not be opened, the reason says more than that there is none.
  const Needs needs = needs_of(line.command);
  const std::optional<Problem>& problem = workspace_.notifications().problem();
  if (problem && workspace_.job() == nullptr && (needs == Needs::data || needs == Needs::run))
    return std::exchange(request_done_, {})(problem);
  // A problem that is still shown is not this command's. After `quit` it may yet be the reason given above.
  if (!is_quit(line.command)) workspace_.notifications().clear_problem();
  give(std::move(line));
}

void ScriptRunner::wait(std::optional<double> seconds) {
  wait_for_pause_ = !seconds;
  if (seconds) wait_until_s_ = now_s_ + *seconds;
}

void ScriptRunner::quit(int status, CommandSource source) {
  if (!exit_status_) workspace_.set_aside(source);
  script_.clear();
  exit_status_ = status;
}

void ScriptRunner::fail(const Problem& problem) {
  if (request_done_ && !request_) {
    wait_for_pause_ = false;
    const bool has_quit = is_quit(current_->command);
    current_.reset();
    return std::exchange(request_done_, {})(has_quit ? std::nullopt : std::optional(problem));
  }
  failure_ = problem;
  if (!current_->place.empty()) failure_->message = fmt::format("{}: {}", current_->place, problem.message);
  fmt::print(stderr, "kstep: {}\n", as_flags(failure_->message));
  if (std::ranges::any_of(script_, is_quit, &ScriptLine::command))
    quit(problem.exit_status, CommandSource::script);
  script_.clear();
  current_.reset();
}

}  // namespace kstep
