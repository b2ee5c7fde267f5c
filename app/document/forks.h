// How an edit or a change of settings makes another run from the one at the cursor. fork_decision.h has the
// rules. Each `with_` function returns a selection whose cursor is on the new step, unless it says otherwise.
#pragma once

#include "app/document/run.h"

namespace kstep {

// The open run's job, but with the kind of mixture that the run has at the cursor. The two differ when the
// cursor lies before a change of that kind.
std::shared_ptr<const Job> job_at_cursor(const RunSelection& selection);

// The step that `with_edit` would make. `words` describe the edit: "moved cluster 2".
StepPtr draft_edit(const RunSelection& selection, Model model, const std::string& words);
RunSelection with_edit(RunSelection selection, Model model, const std::string& words);

// `job` has the same data and start as the open run.
RunSelection with_settings(RunSelection selection, const std::shared_ptr<const Job>& job);
std::string describe_change(const Settings& old, const Settings& now);  // "tied covariance"

// Takes a stage that has ended at the cursor `iterations` further, without its stop rule if that was met. The
// job stays as it is, so that edits and new starts stop as they did before.
RunSelection with_more_iterations(RunSelection selection, int iterations);

// `steps` begins with the `known` steps of the open run, and goes on with at least one repair move. The
// cursor is put on the step before the first.
RunSelection with_repairs(RunSelection selection, const std::vector<StepPtr>& steps, size_t known);

// Starts again from the means of the run's first step, with the job's circles or without any.
RunSelection with_circles_of(RunSelection selection, const std::shared_ptr<const Job>& job);

}  // namespace kstep
