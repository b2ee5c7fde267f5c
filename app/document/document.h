// The user's work: the runs, the breakpoints and the undo history, and whether they have been saved.
#pragma once

#include "app/document/run.h"
#include "engine/analysis/breakpoints.h"
#include "engine/job/overwrite_guard.h"

namespace kstep {

// A table with no more values than this is stored within a workspace file. Painted data has no file of its
// own, so it may be no larger.
constexpr uint64_t kMostEmbeddedValues = 200000;

constexpr const char* kOpenWorkspaceRole = "open workspace";  // of an InputFile

class Document {
 public:
  // Tells one state of the work from another. The view does not count.
  struct Version {
    uint64_t generation = 0;  // rises when other work is opened
    uint64_t changes = 0;     // counts changes to the list of runs and to the breakpoints
    uint64_t steps = 0;       // the number of steps in all the runs
    double compute_ms = 0;    // the time that computing them took

    bool operator==(const Version&) const = default;
  };

  // Replaces all the work, and forgets the history. It counts as saved, to `path` if that is not empty.
  void reset(std::vector<RunPtr> runs, std::string path);
  // A change that can be undone. `before` is where the user was.
  void commit(RunSelection before, std::vector<RunPtr> runs);
  // Each returns the selection to go to, or nothing if the history has none. `now` is where the user is.
  std::optional<RunSelection> undo(RunSelection now);
  std::optional<RunSelection> redo(RunSelection now);
  // Leaves `earlier` as the only entry of the history, or no entry.
  void restart_history(std::optional<RunSelection> earlier);

  bool empty() const { return runs_.empty(); }
  const std::vector<RunPtr>& runs() const { return runs_; }
  bool can_undo() const { return !undo_.empty(); }

  const std::vector<Breakpoint>& breakpoints() const { return breakpoints_; }
  void set_breakpoints(std::vector<Breakpoint> breakpoints);

  void add_compute_time(double ms) { compute_ms_ += ms; }
  Version version() const;
  // Records that `version` has been written to `path`. An empty path means that it needs no file, as a
  // lesson's page does not. A version of work that has since been replaced is ignored.
  void mark_saved(const Version& version, std::string path);
  // The work came from an autosave, so no file of the user's has it.
  void mark_recovered() { recovered_ = true; }

  const std::string& path() const { return path_; }  // empty if it has no file
  bool is_recovered() const { return recovered_; }
  // Whether anything at all has changed since it was opened or saved, even by a step.
  bool unsaved() const { return !empty() && (recovered_ || version() != saved_); }
  // Whether dropping it would lose something that the user made, or steps that were slow to compute.
  bool needs_save_prompt() const;

  // The files that the work was read from, which no export may replace.
  InputFiles input_files() const;
  void add_input_file(InputFile file) { other_inputs_.push_back(std::move(file)); }

 private:
  std::optional<RunSelection> move_in_history(std::vector<RunSelection>& from, std::vector<RunSelection>& to,
                                              RunSelection now);
  bool follows_from_options() const;

  std::vector<RunPtr> runs_;
  std::vector<Breakpoint> breakpoints_ = kUsualBreakpoints;
  std::vector<RunSelection> undo_;
  std::vector<RunSelection> redo_;
  // The inputs that the present runs may not name: traces, and the workspace that this is a copy of.
  InputFiles other_inputs_;

  std::string path_;
  uint64_t generation_ = 0;
  uint64_t changes_ = 0;
  double compute_ms_ = 0;
  Version saved_;
  bool recovered_ = false;
};

}  // namespace kstep
