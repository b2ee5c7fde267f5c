// Whole runs, from a start to the end, and the best of several.
#pragma once

#include <functional>

#include "engine/algorithms/stepping.h"
#include "engine/cluster/start.h"

namespace kstep {

// Everything that decides a fit, given the data.
struct Plan {
  std::shared_ptr<const Settings> settings;
  std::vector<Start> starts;  // one for each restart
};

// What is reported of a step.
struct Record {
  Stage stage;
  Phase phase;
  int iteration;
  std::optional<double> objective;
  std::vector<Event> events;
  StepPtr troubled;  // the step itself, if something went wrong at it
};

struct Outcome {
  StepPtr first;
  StepPtr last;
  std::vector<Record> history;

  double score() const { return *last->objective; }
};

struct Fit {
  Outcome best;
  size_t best_index = 0;
  std::vector<double> scores;  // of every restart
  double start_ms = 0;
  double iterations_ms = 0;
};

// `halts`, if given, sees every step of every restart in order. Once it returns true, that run is taken as
// far as its next assignment, and stands as the best.
Fit fit(const Plan& plan, FitContext& fit_context,
        const std::function<bool(size_t restart, const StepPtr&)>& halts = {});

// The outcome of the run that consists of these steps.
Outcome outcome_of(const std::vector<StepPtr>& steps);

}  // namespace kstep
