// Feeds a script to a workspace.
#include "app/canvas/script_runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/render/image.h"
#include "engine/base/text.h"

namespace kstep {

ScriptRunner::ScriptRunner(Workspace& workspace, Script script, std::function<std::string()> stats)
    : workspace_(workspace), script_(std::move(script)), stats_(std::move(stats)) {
  workspace_.host = [this](const Command& command) { carry_out(command); };
}

ScriptRunner::~ScriptRunner() { workspace_.host = nullptr; }

void ScriptRunner::advance(double now_s, bool at_rest) {
  now_s_ = now_s;
  if (finished()) return;
  if (current_ && workspace_.problem()) {
    fail(*workspace_.problem());
    return;
  }
  const bool playing = workspace_.player().playing();
  if (!workspace_.settled() || !(at_rest || playing) || now_s < wait_until_s_ ||
      (wait_for_pause_ && playing) || screenshot_path_) {
    return;
  }
  wait_for_pause_ = false;
  current_.reset();
  if (script_.empty()) return;
  current_.emplace(std::move(script_.front()));
  script_.pop_front();
  workspace_.execute(current_->command);
}

void ScriptRunner::carry_out(const Command& command) {
  if (command[0] == "screenshot") {
    check_png_path(command[1]);
    screenshot_path_ = command[1];
  } else if (command[0] == "render" || command[0] == "copy") {
    if (workspace_.host_progress) throw InputError("an export is under way. Wait for it, or cancel it.");
    order_ = render_request_of(command, workspace_.job()->options);
    workspace_.host_progress = {"Exporting"};
  } else if (command[0] == "wait") {
    wait_for_pause_ = command.size() == 1;
    if (command.size() > 1)
      wait_until_s_ = now_s_ + parse_number("the seconds to wait", command[1], 0, 86400);
  } else if (command[0] == "stats") {
    fmt::print("{}\n", stats_());
    std::fflush(stdout);
  } else {
    script_.clear();
    exit_status_ = 0;
  }
}

void ScriptRunner::fail(const Problem& problem) {
  failure_ = problem;
  if (!current_->place.empty()) failure_->message = fmt::format("{}: {}", current_->place, problem.message);
  fmt::print(stderr, "kstep: {}\n", as_flags(failure_->message));
  if (std::ranges::any_of(script_, [](const ScriptLine& line) { return line.command[0] == "quit"; })) {
    exit_status_ = problem.exit_status;
  }
  script_.clear();
  current_.reset();
}

}  // namespace kstep
