// Whole runs, from a start to the end, and the best of several.
#include "engine/algorithms/fit.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/base/stopwatch.h"

namespace kstep {
namespace {

void extend(Outcome& outcome, const StepPtr& step) {
  if (!outcome.first) outcome.first = step;
  outcome.last = step;
  outcome.history.push_back({step->stage, step->phase, step->iteration(), step->objective, step->events,
                             step->went_wrong() ? step : nullptr});
}

bool beats(const Outcome& challenger, const Outcome& best) {
  const double gain = algorithm_of(best.last->stage).gain(best.score(), challenger.score());
  return gain > kTieShare * std::abs(best.score());
}

}  // namespace

Fit fit(const Plan& plan, FitContext& fit_context, const std::function<bool(size_t, const StepPtr&)>& halts) {
  Fit result;
  const std::string label = fit_context.label;
  bool halted = false;
  for (size_t restart = 0; restart < plan.starts.size() && !halted; ++restart) {
    if (plan.starts.size() > 1)
      fit_context.label = fmt::format("{}Restart {} of {}: ", label, restart + 1, plan.starts.size());
    Stopwatch watch;
    StepPtr step =
        first_step(fit_context.data, plan.settings, choose_start(plan.starts[restart], fit_context));
    result.start_ms += watch.lap_ms();
    Outcome outcome;
    for (;; step = next_step(*step, fit_context)) {
      extend(outcome, step);
      halted = (halts && halts(restart, step)) || halted;
      if (step->is_last() || (halted && step->is_assignment())) break;
    }
    result.iterations_ms += watch.lap_ms();
    result.scores.push_back(outcome.score());
    if (restart == 0 || halted || beats(outcome, result.best)) {
      result.best = std::move(outcome);
      result.best_index = restart;
    }
  }
  fit_context.label = label;
  return result;
}

Outcome outcome_of(const std::vector<StepPtr>& steps) {
  Outcome outcome;
  for (const StepPtr& step : steps) extend(outcome, step);
  return outcome;
}

}  // namespace kstep
