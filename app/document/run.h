// A run: one path of steps through a fit, with where it came from.
#pragma once

#include <map>
#include <utility>

#include "engine/check/check.h"
#include "engine/cluster/cluster_names.h"
#include "engine/cluster/timeline.h"
#include "engine/job/job.h"

namespace kstep {

// What the check of another program's trace found.
struct TraceDiagnosis {
  std::string headline;
  std::string remedy;
  std::optional<size_t> position;  // of the first fault
  check::WrongRows rows;
  std::shared_ptr<const check::Result> result;  // needed to write a fixture; it is not saved
  std::string trace_path;                       // absolute; it is empty in files of kstep 0.1.0
  check::Declared declared;                     // it is not saved
  size_t iterations = 0;                        // that have been checked; it is not saved
};

enum class RunOrigin { start, fork, painting, trace };
inline const std::vector<std::string> kRunOriginNames = {"start", "fork", "painting", "trace"};

// Once a run is in the document, only the thread that owns the workspace changes it, by adding steps and
// hits. Workers get copies.
struct Run {
  size_t number = 0;  // counts from 1
  std::shared_ptr<const Job> job;
  std::shared_ptr<const Plane> plane;  // in which its data is first shown
  Timeline timeline;
  RunOrigin origin = RunOrigin::start;
  std::string description;   // "k-means++, seed 0", or "from run 1: moved cluster 2"
  size_t fork_position = 0;  // the steps before this position are shared with the run that it forked from
  bool repeatable = true;    // whether its job's options alone would give the same steps
  ClusterNames cluster_names;

  // Messages by position, for what is not an event of the step itself: a breakpoint's hit, or a trace's
  // fault.
  std::map<size_t, std::string> hits;

  // For a trace.
  std::map<size_t, ModelPtr> expected_models;  // by position: where each update should have led
  std::shared_ptr<const TraceDiagnosis> diagnosis;
  // Set while the steps come from a program that is watched, and not from kstep. It is the assignment that
  // will end the run if the program sends no more.
  StepPtr closing_step;
  bool was_watched = false;  // cursors then stop at its first fault; it is not saved

  bool is_live() const { return closing_step != nullptr; }
  void close() {
    if (is_live()) timeline.extend(std::exchange(closing_step, nullptr));
  }

  // Whether a position shows the first fault: its update, or the assignment before that.
  bool is_at_fault(size_t position) const {
    return diagnosis && diagnosis->position &&
           (position == diagnosis->position || position + 1 == diagnosis->position);
  }
  const std::vector<StepPtr>& steps() const { return timeline.steps(); }
};

using RunPtr = std::shared_ptr<Run>;

// Which runs there are, and where among them the user is. Each entry of the undo history is one of these.
struct RunSelection {
  std::vector<RunPtr> runs;
  RunPtr run;  // the open run
  size_t cursor = 0;
  RunPtr compared;       // shown beside `run`, if any
  RowSet selected_rows;  // to select if the dataset changes; so undoing a refit brings back its selection

  const StepPtr& step() const { return run->steps()[cursor]; }
};

}  // namespace kstep
