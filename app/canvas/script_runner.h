// Gives a script's commands to a workspace, each once the one before has had its whole effect.
#pragma once

#include "app/commands/script.h"
#include "app/workspace/workspace.h"

namespace kstep {

class ScriptRunner {
 public:
  ScriptRunner(Workspace& workspace, Script script);

  // Gives the next command if the workspace is ready for it. `shown` says whether the latest frame showed all
  // that the earlier commands did. A failure drops the rest of the script, and so does the user's cancelling
  // a load, a save or an export. A script that would have quit still does, with the failure's status.
  void advance(double now_s, bool shown);

  void wait(std::optional<double> seconds);  // with no time, until playing ends
  // `source` is who asked to quit. It decides whether unsaved work is set aside.
  void quit(int status, CommandSource source);

  bool finished() const { return script_.empty() && !current_; }
  const std::optional<Problem>& failure() const { return failure_; }
  // Set once the host should end, which is not before the saves under way are complete.
  std::optional<int> exit_status() const {
    return workspace_.tasks().busy(TaskKind::save) ? std::nullopt : exit_status_;
  }

 private:
  void fail(const Problem& problem);

  Workspace& workspace_;
  Script script_;
  std::optional<ScriptLine> current_;
  uint64_t interruptions_ = 0;  // the workspace's count, when the current command had been given
  double now_s_ = 0;
  double wait_until_s_ = 0;
  bool wait_for_pause_ = false;
  std::optional<Problem> failure_;
  std::optional<int> exit_status_;
};

}  // namespace kstep
