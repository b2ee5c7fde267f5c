// The one owner of a window's mutable state. It belongs to one thread, and changes only by commands and by
// the replies of its workers.
#pragma once

#include "app/commands/command.h"
#include "app/commands/options.h"
#include "app/document/painting.h"
#include "app/inspect/inspector.h"
#include "app/lessons/lesson_player.h"
#include "app/persistence/save_manager.h"
#include "engine/analysis/sweep.h"
#include "engine/job/exports.h"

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
  // Rises with another run and when a change is refused: whenever forms should show the job afresh.
  uint64_t settings_revision() const { return settings_revision_; }
  bool exporting() const { return host_progress || writer_.busy(); }
  bool loading() const { return loader_.busy(); }

  const Job* job() const {
    return player_.empty() ? nullptr : player_.run().job.get();
  }  // null until something is open
  const Player& player() const { return player_; }
  // The player's step; or during a drag, the edit that letting go would make; or the first few picks of a
  // start.
  const StepPtr& shown_step() const { return draft_ ? draft_ : prelude_ ? prelude_ : player_.step(); }
  const LessonPlayer* lesson_player() const { return lesson_player_ ? &*lesson_player_ : nullptr; }
  bool drafting() const { return draft_ != nullptr; }
  const View& view() const { return view_; }
  const Inspector& inspector() const { return inspector_; }
  bool hovering() const { return pick_ && !pick_->pins; }
  // The first is for the run, and the second for its rival.
  const AsyncRasterizer& rasterizer(size_t pane = 0) const { return rasterizers_[pane]; }
  AsyncRasterizer& rasterizer(size_t pane) { return rasterizers_[pane]; }
  bool can_undo() const { return !undone_to_.empty(); }

  // The latest failure. The open run is as it was before it.
  const std::optional<Problem>& problem() const { return problem_; }
  // If that was a workspace whose data has moved or changed, the workspace's path.
  std::string wants_data_for() const { return problem_ ? wants_data_for_ : ""; }
  const std::string& notice() const { return notice_; }  // "Saved …"
  const std::vector<SweepRun>& sweep_runs() const { return sweep_runs_; }
  KRange sweep_range() const { return sweep_range_; }
  bool sweeping() const { return sweeper_.busy(); }

  SaveManager& save_manager() { return save_manager_; }
  const SaveManager& save_manager() const { return save_manager_; }
  bool unsaved() const { return job() != nullptr && save_manager_.unsaved(stamp()); }
  // Whether what is unsaved is more than steps that could be taken again in a moment.
  bool needs_save_prompt() const;
  void keep_autosave() { save_manager_.leave_autosave(snapshot()); }

  // All that there is to see, with runs of its own. Another workspace can take it on, and go its own way from
  // there.
  Snapshot snapshot() const;
  void restore(const Snapshot& snapshot, const std::string& path);

  // If set, it is given a command that would replace precious work, in place of carrying it out.
  std::function<void(const Command&)> ask_before;
  void perform(const Command& command);  // as `execute`, but it neither asks nor interrupts a lesson

  // Of a long task of the host's. Cancelling clears it, which tells the host to stop.
  std::optional<Progress::State> host_progress;
  // Carries out the commands that need a canvas: screenshot, quit and the like.
  std::function<void(const Command&)> host;
  std::function<void(Device&)> adapt_device;  // see Known::adapt; it is called on a worker

 private:
  friend struct EditCommands;
  friend struct FileCommands;
  friend struct PaintCommands;
  friend struct RunCommands;
  friend struct TeachingCommands;
  friend struct ViewCommands;

  enum class Renewal {
    data,      // read it again, and begin a new workspace
    start,     // begin a new run
    as_needed  // a new run only if the data or the start is another; or else a fork at the cursor
  };

  // loading.cpp
  void load(FitOptions options, Renewal renewal);
  void load_workspace(const std::string& path, OpenOptions open_options, bool as_copy);
  bool would_replace_work(const Command& command) const;
  void begin_loading(Worker::Task task);
  void take_settings(const std::shared_ptr<const Job>& job);
  void take_starts(const std::shared_ptr<const Job>& job, const std::shared_ptr<const Plane>& plane,
                   const std::vector<std::vector<StepPtr>>& starts, size_t best, bool is_new_work);
  void begin_work(RunSelection selection, const std::string& path);

  // workspace.cpp
  void select_run(RunSelection selection);
  void change(RunSelection selection);  // the same, to be undone
  void show_plane(std::shared_ptr<const Plane> plane);
  void use_truth(std::optional<size_t> column, bool colour);
  void deselect();
  void follow_step();
  SaveManager::Stamp stamp() const;
  void use_tool(Tool tool);
  bool is_done() const;  // settled, but for a lesson and the host
  void cancel();
  void drop_tasks();  // all but exports, which work on copies

  // teaching_commands.cpp
  void begin_lesson(Lesson lesson);
  void turn_to(size_t page);
  void follow_lesson();

  Mailbox mailbox_;
  uint64_t revision_ = 0;
  uint64_t settings_revision_ = 0;
  std::pair<Source, std::shared_ptr<const Table>> offered_;
  FitOptions asked_;  // of the job, or of the one being prepared
  View view_;
  StepPtr draft_;
  StepPtr prelude_;
  std::optional<LessonPlayer> lesson_player_;
  std::optional<PickRequest> pick_;
  std::optional<Problem> problem_;
  std::string wants_data_for_;
  std::string notice_;
  std::string told_takeover_;
  KRange sweep_range_;
  std::vector<SweepRun> sweep_runs_;
  std::vector<Command> waiting_;  // given during a load, and meant for what it loads

  std::vector<RunSelection> undone_to_;
  std::vector<RunSelection> redone_to_;
  uint64_t changes_ = 0;  // to the runs and the breakpoints
  bool hand_made_ = false;
  double spent_before_ms_ = 0;  // by the player, on earlier work

  Player player_;
  Inspector inspector_;
  std::array<AsyncRasterizer, 2> rasterizers_;
  SaveManager save_manager_;
  Worker loader_;
  Worker chores_;
  Worker writer_;  // of exports, which no other task may evict
  Worker sweeper_;
};

}  // namespace kstep
