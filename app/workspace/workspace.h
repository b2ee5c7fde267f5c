// A window's whole state, as parts that each own their share of it. It belongs to one thread, and changes
// only by commands and by the replies of its workers.
//
// Hosts call `execute` and `update`, and read the parts through a const reference. The handlers of commands
// use the rest.
#pragma once

#include "app/commands/command.h"
#include "app/commands/words.h"
#include "app/inspect/async_rasterizer.h"
#include "app/inspect/inspector.h"
#include "app/inspect/linked_tables.h"
#include "app/inspect/run_findings.h"
#include "app/inspect/sweep_results.h"
#include "app/lessons/lesson_player.h"
#include "app/persistence/autosaver.h"
#include "app/persistence/save_manager.h"
#include "app/playback/watch.h"
#include "app/view/view_state.h"
#include "app/workspace/loader.h"

namespace kstep {

constexpr const char* kSaveQuestion = "Save your work first? The runs and their steps are lost otherwise.";

// What a host can do for a workspace. Each part is optional.
struct HostHooks {
  std::function<void(const HostCommand&)> execute;
  // Whether it shows Notifications::question, and answers it. If not, work that is replaced is set aside.
  bool asks_questions = false;
  std::function<void(const std::string&)> copy_text;  // to the clipboard
  std::function<void(Device&)> adapt_device;          // see PrepareHints::adapt; it is called on a worker
};

class Workspace {
 public:
  // `wake` is called from any thread when there is something for `update` to do.
  explicit Workspace(std::function<void()> wake);

  // Never throws: a failure, now or on a worker, becomes the problem in `notifications`.
  void execute(const Command& command, CommandSource source = CommandSource::user);
  // The same for text that the user has typed, which may not be a valid command.
  void execute_text(const Words& words);
  // Takes in what the workers have finished, and moves playback, lessons and autosaves on. Hosts call it
  // after a wake and after a command, whether or not they are able to paint.
  void update(double now_s);

  // Whether all that was asked for has been done, apart from playing and pictures.
  bool settled() const;
  std::optional<Progress::State> progress() const;
  uint64_t revision() const { return revision_ + notifications_.revision(); }  // rises with every change
  // Rises whenever the forms should show the job afresh: when another run opens, or a change is refused.
  uint64_t settings_revision() const { return settings_revision_ + notifications_.problem_count(); }

  const Job* job() const { return document_.empty() ? nullptr : player_.run().job.get(); }  // of the open run
  const View& view() const { return view_state_.view(); }
  // The step at the cursor; or during a drag, the edit that letting go would make; or the first picks of a
  // start.
  const StepPtr& shown_step() const {
    return view_state_.preview_step() ? view_state_.preview_step() : player_.step();
  }

  // The view's chart, or the objective's if that would need a sweep and there is none.
  ChartKind shown_chart() const;

  const Document& document() const { return document_; }
  const ViewState& view_state() const { return view_state_; }
  const Player& player() const { return player_; }
  const Watch& watch() const { return watch_; }
  const Tasks& tasks() const { return tasks_; }
  const Notifications& notifications() const { return notifications_; }
  const Inspector& inspector() const { return inspector_; }
  const LinkedTables& linked_tables() const { return linked_tables_; }
  const SweepResults& sweep() const { return sweep_; }
  const RunFindings& findings() const { return findings_; }
  const Autosaver& autosaver() const { return autosaver_; }
  const std::optional<LessonPlayer>& lesson() const { return lesson_; }
  const AsyncRasterizer& rasterizer(size_t pane = 0) const { return rasterizers_.at(pane); }

  Document& document() { return document_; }
  ViewState& view_state() { return view_state_; }
  Player& player() { return player_; }
  Watch& watch() { return watch_; }
  Tasks& tasks() { return tasks_; }
  Notifications& notifications() { return notifications_; }
  LinkedTables& linked_tables() { return linked_tables_; }
  SweepResults& sweep() { return sweep_; }
  RunFindings& findings() { return findings_; }
  Autosaver& autosaver() { return autosaver_; }
  SaveManager& save_manager() { return save_manager_; }
  Loader& loader() { return loader_; }
  std::optional<LessonPlayer>& lesson() { return lesson_; }
  AsyncRasterizer& rasterizer(size_t pane) { return rasterizers_.at(pane); }
  HostHooks& host() { return host_; }

  // Where the user is now, as an entry of the undo history.
  RunSelection history_entry() const;

  // The next four each open another run, and bring all the parts into line with it.

  // Switches to a run that is already in the list.
  void select_run(const RunSelection& selection);
  // Changes the list of runs, in a way that can be undone.
  void commit(const RunSelection& selection);
  // Replaces all the runs, and forgets the undo history.
  void reset(const RunSelection& selection, std::string path = {});
  // As `reset`, and also takes the snapshot's view, breakpoints and sweep.
  void restore(const Snapshot& snapshot, std::string path = {});

  // Sets or clears the run that is shown beside the open one.
  void compare_with(RunPtr run);
  void refresh_forms() { ++settings_revision_; }

  // The runs, the view and the breakpoints. The runs are copied, so a worker or another workspace can keep
  // it.
  Snapshot snapshot() const;
  // Calls `replace`, which drops the present work, in a way that loses nothing silently: the user is asked
  // first, or else the work is set aside, or else a notice says that it is gone.
  void replace_work(CommandSource source, const std::function<void()>& replace);
  // Before work is dropped with no question, this saves it where `recover` and the next start will find it.
  // `source` is who drops it. Returns false if it is not worth keeping, or there is no place for it.
  bool set_aside(CommandSource source);
  void leave_lesson();

  // The files that the work was read from, which no output may replace.
  InputFiles input_files() const;
  void add_input_file(InputFile file) { host_inputs_.push_back(std::move(file)); }  // such as a script

  CommandSource command_source() const { return source_; }  // of the command that is being handled
  // Whether it is loading, stepping, sweeping or measuring. Saves and exports do not count.
  bool is_computing() const;
  void stop_computing();
  // Keeps the view, the inspector, the tables and the findings level with the cursor. `update` calls it.
  void follow_cursor();

 private:
  void dispatch(const Command& command, CommandSource source);
  bool must_wait(Needs needs) const;
  void announce_takeover();
  void resize_rasterizers();

  HostHooks host_;
  InputFiles host_inputs_;
  CommandSource source_ = CommandSource::user;
  bool has_users_changes_ = false;  // the user, and not only a script, has worked on the present runs
  uint64_t revision_ = 0;
  uint64_t settings_revision_ = 0;
  std::string announced_takeover_;

  // Each part is declared after those that it uses.
  Notifications notifications_;
  Tasks tasks_;
  Document document_;
  ViewState view_state_{tasks_};
  Player player_{tasks_.mailbox(), document_};
  Watch watch_{tasks_.mailbox()};
  Inspector inspector_{tasks_.mailbox()};
  LinkedTables linked_tables_{tasks_.mailbox()};
  SweepResults sweep_{tasks_};
  RunFindings findings_{tasks_.mailbox()};
  std::deque<AsyncRasterizer> rasterizers_;  // at least one for each pane
  SaveManager save_manager_{tasks_, notifications_, document_};
  Autosaver autosaver_{tasks_.mailbox(), notifications_, document_};
  std::optional<LessonPlayer> lesson_;
  Loader loader_{*this};
};

}  // namespace kstep
