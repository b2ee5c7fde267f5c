// The one owner of a window's mutable state. It belongs to one thread, and changes only by commands and by
// the replies of its workers.
#pragma once

#include "app/workspace/command.h"
#include "app/workspace/easel.h"
#include "app/workspace/exports.h"
#include "app/workspace/player.h"
#include "app/workspace/view.h"
#include "engine/analysis/sweep.h"
#include "engine/base/errors.h"

namespace kstep {

class Workspace {
 public:
  // `wake` is called from any thread when there is something for `tick` to do.
  explicit Workspace(std::function<void()> wake);

  // Never throws: a failure, now or on a worker, becomes the problem.
  void execute(const Command& command);
  // Saves the next `open` of this source from reading it again. A null table is ignored.
  void offer(Source source, std::shared_ptr<const Table> table) {
    offered_ = {std::move(source), std::move(table)};
  }
  void report(const std::exception_ptr& failure);

  // Takes in what the workers have finished, and moves playback on. Call before each frame.
  void tick(double now_s);

  // Whether all that was asked for has been done, playback and pictures aside.
  bool settled() const;
  std::optional<Progress::State> progress() const;
  uint64_t revision() const { return revision_; }  // rises with every change
  // Rises when a job is adopted and when a change is refused: whenever forms should show the job afresh.
  uint64_t settings_revision() const { return settings_revision_; }
  bool loading() const { return loader_.busy(); }

  const Job* job() const { return job_.get(); }  // null until something is open
  const Player& player() const { return player_; }
  const View& view() const { return view_; }
  const Easel& easel() const { return easel_; }
  Easel& easel() { return easel_; }
  // The latest failure. The open run is as it was before it.
  const std::optional<Problem>& problem() const { return problem_; }
  const std::string& notice() const { return notice_; }  // "Saved …"
  const std::vector<SweepRun>& sweep_runs() const { return sweep_runs_; }
  KRange sweep_range() const { return sweep_range_; }
  bool sweeping() const { return sweeper_.busy(); }
  std::optional<double> agreement() const;  // the adjusted Rand index of the present step against the truth

  // Carries out the commands that need a canvas: screenshot, quit and the like.
  std::function<void(const Command&)> host;

 private:
  friend struct Commands;

  // `fresh` reads the data again even if the recipe names the same.
  void load(Recipe recipe, bool fresh);
  void adopt(const std::shared_ptr<const Job>& job, std::shared_ptr<const Plane> plane);
  void show_principal_plane();
  void show_plane(std::shared_ptr<const Plane> plane);
  void use_truth(std::optional<size_t> column, bool colour);
  void measure_agreement();
  void start_sweep(KRange range);
  void start_export(ExportKind kind, const std::string& path);
  void cancel();

  Mailbox mailbox_;
  uint64_t revision_ = 0;
  uint64_t settings_revision_ = 0;
  std::pair<Source, std::shared_ptr<const Table>> offered_;
  std::shared_ptr<const Job> job_;
  Recipe asked_;  // of the job, or of the one being prepared
  View view_;
  std::optional<Problem> problem_;
  std::string notice_;
  KRange sweep_range_;
  std::vector<SweepRun> sweep_runs_;
  std::vector<Command> waiting_;  // given during a load, and meant for what it loads

  struct Agreement {
    ModelPtr labelling;
    Classes classes;
    std::optional<double> index;
  } agreement_;

  Player player_;
  Easel easel_;
  Worker loader_;
  Worker chores_;
  Worker sweeper_;
};

}  // namespace kstep
