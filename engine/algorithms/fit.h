// Whole runs, from a start to the end, and the best of several.
#pragma once

#include <functional>

#include "engine/algorithms/optima.h"
#include "engine/algorithms/stepping.h"
#include "engine/cluster/start.h"

namespace kstep {

// Everything that decides a fit, given the data.
struct Plan {
  std::shared_ptr<const Settings> settings;
  std::vector<Start> starts;  // one for each restart
  bool refines = false;       // each restart goes on with repair moves until none helps
};

// What is reported of a step.
struct StepSummary {
  Stage stage;
  Phase phase;
  int iteration;
  std::optional<double> objective;
  std::optional<double> shift;  // as in Measures
  std::vector<Event> events;
  StepPtr marked;  // the step itself, if something went wrong at it or it is a repair move
};

struct Outcome {
  StepPtr first;
  StepPtr last;
  std::vector<StepSummary> history;

  double score() const { return *last->objective; }
};

struct Fit {
  Outcome best;
  size_t best_index = 0;
  std::vector<RestartEnd> ends;  // of every restart
  double start_ms = 0;
  double iterations_ms = 0;
};

// Takes a run from `step` to its end. With `refine_with`, it then makes repair moves until none helps, and
// iterates by those settings after each. `halts` sees every step from `step` on. Once it returns true, the
// run is taken only as far as its next assignment.
void run_on(StepPtr step, const Settings* refine_with, FitContext& fit_context,
            const std::function<bool(const StepPtr&)>& halts);

// `halts`, if given, sees every step of every restart in order. Once it returns true, that run is taken as
// far as its next assignment, and stands as the best.
Fit fit(const Plan& plan, FitContext& fit_context,
        const std::function<bool(size_t restart, const StepPtr&)>& halts = {});

// The outcome of the run that consists of these steps.
Outcome outcome_of(const std::vector<StepPtr>& steps);
std::vector<double> scores_of(const std::vector<RestartEnd>& ends);

}  // namespace kstep
