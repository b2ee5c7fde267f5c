// Adds runs that begin afresh to a list of runs. Runs that go on from another are in forks.h.
#pragma once

#include "app/document/run.h"

namespace kstep {

// Call it for each new step that is kept, with the number kept so far. Throws before they fill the memory.
void require_room_to_keep(size_t kept, const Step& step);

// The number for a run that is added to the list.
size_t next_run_number(const RunSelection& selection);

// The steps that have been taken from each of a job's starts.
struct StartedRuns {
  std::shared_ptr<const Job> job;
  std::shared_ptr<const Plane> plane;
  std::vector<std::vector<StepPtr>> steps;  // a list for each restart
  size_t best = 0;
};

// Chooses the job's start. With restarts or repairs, it takes each to its end, so that the best is known.
StartedRuns start_runs(const std::shared_ptr<const Job>& job, std::shared_ptr<const Plane> plane,
                       Progress& progress);

// Adds a run for each start, and selects the beginning of the best.
RunSelection with_starts(RunSelection selection, const StartedRuns& started);

// The finished runs from the starts of the open run's job, which may be that of a fork.
std::vector<RunPtr> restarts_beside(const RunSelection& selection);

// Numbers a run and adds it, and selects its first fault or else its start.
RunSelection with_trace(RunSelection selection, const RunPtr& run);

// Adds a run on data that has been painted. Strokes that follow one another make one run, unless the later
// begins a blank sheet.
RunSelection with_painting(RunSelection selection, Run run, bool on_blank_sheet);

}  // namespace kstep
