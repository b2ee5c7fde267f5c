// Whole runs, from a start to the end, and the best of several.
#include "engine/algorithms/fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/algorithms/repair/repairer.h"
#include "engine/base/stopwatch.h"

namespace kstep {
namespace {

void extend(Outcome& outcome, const StepPtr& step) {
  if (!outcome.first) outcome.first = step;
  outcome.last = step;
  outcome.history.push_back({.stage = step->stage,
                             .phase = step->phase,
                             .iteration = step->iteration(),
                             .objective = step->objective,
                             .shift = step->measures.shift,
                             .events = step->events,
                             .marked = step->went_wrong() || step->repair ? step : nullptr});
}

}  // namespace

void run_on(StepPtr step, const Settings* refine_with, FitContext& fit_context,
            const std::function<bool(const StepPtr&)>& halts) {
  std::optional<Repairer> repairer;
  if (refine_with != nullptr) repairer.emplace(*refine_with, step->model->k(), fit_context);
  const std::string label = fit_context.label;
  size_t repairs = 0;
  for (bool halted = false;;) {
    StepPtr repair;
    if (repairer && !halted && step->is_last()) {
      fit_context.label = fmt::format("{}Trying repair {}: ", label, ++repairs);
      repair = repairer->find(*step);
      fit_context.label = label;
    }
    if (repair) step = step_without_stop(*step);
    halted = halts(step) || halted;
    if (step->is_last() || (halted && step->is_assignment())) return;
    step = repair ? repair : next_step(*step, fit_context);
  }
}

Fit fit(const Plan& plan, FitContext& fit_context, const std::function<bool(size_t, const StepPtr&)>& halts) {
  Fit result;
  const std::string label = fit_context.label;
  bool halted = false;
  for (size_t restart = 0; restart < plan.starts.size() && !halted; ++restart) {
    if (plan.starts.size() > 1)
      fit_context.label = fmt::format("{}Restart {} of {}: ", label, restart + 1, plan.starts.size());
    Stopwatch watch;
    const StepPtr first =
        first_step(fit_context.data, plan.settings, choose_start(plan.starts[restart], fit_context));
    result.start_ms += watch.lap_ms();
    Outcome outcome;
    run_on(first, plan.refines ? plan.settings.get() : nullptr, fit_context, [&](const StepPtr& step) {
      extend(outcome, step);
      halted = (halts && halts(restart, step)) || halted;
      return halted;
    });
    result.iterations_ms += watch.lap_ms();
    result.ends.push_back(RestartEnd::of(*outcome.last));
    if (restart == 0 || halted ||
        is_better(result.ends.back(), result.ends[result.best_index], algorithm_of(outcome.last->stage))) {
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

std::vector<double> scores_of(const std::vector<RestartEnd>& ends) {
  std::vector<double> scores(ends.size());
  std::ranges::transform(ends, scores.begin(), &RestartEnd::score);
  return scores;
}

}  // namespace kstep
