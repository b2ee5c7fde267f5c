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

  // Adds a command of another program, to be given after the script. `done` is called once it has had its
  // effect or has failed, and until then there may be no other request. A failure ends nothing.
  using Done = std::function<void(const std::optional<Problem>&)>;
  void add_request(Command command, Done done);

  void wait(std::optional<double> seconds);  // with no time, until playing ends
  // `source` is who asked to quit. It decides whether unsaved work is set aside.
  void quit(int status, CommandSource source);

  bool finished() const { return script_.empty() && !current_ && !request_; }
  const std::optional<Problem>& failure() const { return failure_; }
  // Set once the host should end, which is not before the saves under way are complete.
  std::optional<int> exit_status() const {
    return workspace_.tasks().busy(TaskKind::save) ? std::nullopt : exit_status_;
  }

 private:
  void give(ScriptLine line);
  void give_request();
  void fail(const Problem& problem);

  Workspace& workspace_;
  Script script_;
  std::optional<ScriptLine> current_;
  std::optional<Command> request_;  // until it is given
  Done request_done_;               // until it is done
  uint64_t interruptions_ = 0;      // the workspace's count, when the current command had been given
  double now_s_ = 0;
  double wait_until_s_ = 0;
  bool wait_for_pause_ = false;
  std::optional<Problem> failure_;
  std::optional<int> exit_status_;
};

}  // namespace kstep
