// Prepares the next run on a worker, and then decides from the result how the workspace takes it on: as a
// fork, as further runs, or in place of all the work. Until then the open run stays as it is.
#pragma once

#include "app/commands/command.h"
#include "app/document/run_list.h"
#include "app/persistence/workspace_file.h"
#include "app/tasks/worker.h"

namespace kstep {

class Workspace;

// One load is under way at a time, and a new one supersedes it.
class Loader {
 public:
  // A command that was given during a load, and is meant for what that load makes.
  struct Deferred {
    Command command;
    CommandSource source;
  };

  explicit Loader(Workspace& workspace) : workspace_(workspace) {}

  // The options that the user last asked for: those being prepared, or else those of the open job.
  const FitOptions& options() const { return options_; }
  // Keeps the back end and the threads of `machine` for the loads to come.
  void use_machine(const FitOptions& machine);

  // Reads the data afresh, unless `table` has it.
  void open_data(FitOptions options, std::shared_ptr<const Table> table);
  // Reuses what it can of the open job. If only the settings differ it forks the run, unless `new_start` is
  // set.
  void change_options(FitOptions options, bool new_start);

  enum class OpenAs { file, copy, recovered };
  void open_workspace(const std::string& path, const std::string& data_path, OpenAs open_as);
  // Any other work that makes the next run from the open one, such as painting. Its reply commits the run.
  void start(Worker::Task task);

  // Opens runs that a worker has started: beside the present ones if it can, and otherwise in their place.
  void take_starts(const StartedRuns& started, double compute_ms, CommandSource source);

  void cancel();
  // Call it when the open job has changed, or a load has come to nothing.
  void follow_job();

  // Whether a change of options can take the place of the load under way and lose nothing that the user made.
  bool can_be_superseded() const;
  void defer(Deferred deferred) { deferred_.push_back(std::move(deferred)); }
  // Whether deferred commands can be carried out now, and those commands.
  bool has_ready() const;
  std::vector<Deferred> take_ready();

 private:
  void request(FitOptions options);
  void prepare(PrepareHints hints, bool may_fork);
  void take_settings(const std::shared_ptr<const Job>& job, CommandSource source);

  Workspace& workspace_;
  FitOptions options_;
  bool preparing_options_ = false;
  std::vector<Deferred> deferred_;
};

}  // namespace kstep
