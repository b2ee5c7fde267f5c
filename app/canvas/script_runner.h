// Feeds a script to a workspace, and keeps what the commands meant for the host have asked of it.
#pragma once

#include <utility>

#include "app/canvas/export/render_request.h"
#include "app/commands/script.h"
#include "app/workspace/workspace.h"

namespace kstep {

class ScriptRunner {
 public:
  // Takes over the workspace's host commands for as long as it lives.
  ScriptRunner(Workspace& workspace, Script script, std::function<std::string()> stats);
  ~ScriptRunner();
  ScriptRunner(const ScriptRunner&) = delete;
  ScriptRunner& operator=(const ScriptRunner&) = delete;

  // Gives the next commands, if the frame just drawn showed all that the earlier ones did. After a failure,
  // the rest of the script is dropped; one that would have quit still does, with the failure's status.
  void advance(double now_s, bool at_rest);

  bool finished() const { return script_.empty() && !current_; }
  const std::optional<Problem>& failure() const { return failure_; }
  std::optional<int> exit_status() const { return exit_status_; }

  // The file that a frame is to be saved to, if any. It is asked for only once.
  std::optional<std::string> take_screenshot_path() { return std::exchange(screenshot_path_, std::nullopt); }
  std::optional<RenderRequest> take_order() { return std::exchange(order_, std::nullopt); }
  bool wants_screenshot() const { return screenshot_path_.has_value(); }

 private:
  void carry_out(const Command& command);
  void fail(const Problem& problem);

  Workspace& workspace_;
  Script script_;
  std::function<std::string()> stats_;
  std::optional<ScriptLine> current_;
  double now_s_ = 0;
  double wait_until_s_ = 0;
  bool wait_for_pause_ = false;
  std::optional<std::string> screenshot_path_;
  std::optional<RenderRequest> order_;
  std::optional<Problem> failure_;
  std::optional<int> exit_status_;
};

}  // namespace kstep
