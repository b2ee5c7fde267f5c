// The runs of a workspace, and how an edit or a change of settings makes another. No step is ever altered.
#pragma once

#include <map>

#include "engine/check/check.h"
#include "engine/cluster/timeline.h"
#include "engine/job/job.h"

namespace kstep {

// What the check of another program's trace found.
struct TraceDiagnosis {
  std::string headline;
  std::string remedy;
  std::optional<size_t> position;  // of the first fault
  check::WrongRows rows;
  std::shared_ptr<const check::Result> result;  // for a fixture; it is not saved
};

struct Run {
  size_t number = 0;  // counts from 1
  std::shared_ptr<const Job> job;
  std::shared_ptr<const Plane> plane;  // one that suits its data
  Timeline timeline;
  std::string origin;      // "k-means++, seed 0", or "from run 1: moved cluster 2"
  size_t own_from = 0;     // the steps before this position are those of the run that it forked from
  bool repeatable = true;  // whether its job's recipe alone would give the same steps

  std::map<size_t, std::string>
      hits;  // by position: where a breakpoint paused it that is no event of the step's own

  // Of a trace.
  std::map<size_t, ModelPtr> expected_models;  // by position: where each update should have led
  std::shared_ptr<const TraceDiagnosis> diagnosis;

  // Whether a position shows the first fault: its update, or the assignment before that.
  bool is_at_fault(size_t position) const {
    return diagnosis && diagnosis->position &&
           (position == diagnosis->position || position + 1 == diagnosis->position);
  }
  const std::vector<StepPtr>& steps() const { return timeline.steps(); }
};

using RunPtr = std::shared_ptr<Run>;

// Which runs there are, and where among them the user is. Undo goes back to an earlier one of these.
struct RunSelection {
  std::vector<RunPtr> runs;
  RunPtr run;
  size_t cursor = 0;
  RunPtr compared;  // shown beside `run`, if any

  const StepPtr& step() const { return run->steps()[cursor]; }
};

// Call for each new step that is kept, with the number kept so far. Throws before they fill the memory.
void require_room_to_keep(size_t kept, const Step& step);

// Adds a run for each of the job's starts, and stands at the beginning of the best.
RunSelection with_starts(RunSelection selection, const std::shared_ptr<const Job>& job,
                         const std::shared_ptr<const Plane>& plane,
                         const std::vector<std::vector<StepPtr>>& starts, size_t best);

// The step that would follow from putting `model` in place at the cursor.
StepPtr draft_edit(const RunSelection& selection, Model model, const std::string& words);

// These fork at the cursor. The run that is left stays in the list, unless it has nothing that the new one
// lacks.
RunSelection with_edit(RunSelection selection, Model model, const std::string& words);
RunSelection with_settings(RunSelection selection, const std::shared_ptr<const Job>& job);

std::string words_for_change(const Settings& old, const Settings& now);  // "tied covariance"
// Takes a stage that has ended at the cursor so many iterations further, without its stop rule if that was
// met. The job stays as it is, so that edits and new starts stop as they did before.
RunSelection with_more(RunSelection selection, int iterations);

// Adds a run, and stands at its first fault or else at its start.
RunSelection with_trace(RunSelection selection, Run run);

// Adds a run on data that has been painted. Strokes that follow one another make one run.
RunSelection with_painting(RunSelection selection, Run run);

}  // namespace kstep
