// The titles of steps, and why a stage ended, in plain words.
#include "engine/analysis/step_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/algorithms/algorithm.h"
#include "engine/algorithms/stop_rules.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// Whether nothing but the limit can end the step's stage. `never` has no effect beside another rule.
bool stops_by_count(const Step& step) {
  return std::ranges::all_of(step.settings->limits(step.stage).rules,
                             [](const StopRule& rule) { return rule.kind == StopRule::Kind::never; });
}

}  // namespace

std::string name_of_cluster(size_t id, const Step& step) {
  return fmt::format("{} {}", titles_of(step).cluster, id);
}

std::string step_title(const Step& step) {
  const AlgorithmTitles& titles = titles_of(step);
  if (step.phase == Phase::start) return fmt::format("{} start", titles.name);
  if (step.phase == Phase::edit) return fmt::format("{} after iteration {}", titles.name, step.updates);
  if (step.ends_stage()) return fmt::format("{}, final {}", titles.name, titles.assignment);
  return fmt::format("{} iteration {}, {}", titles.name, step.iteration(),
                     step.is_assignment() ? titles.assign_phase : titles.update_phase);
}

std::string reason_for(const StopRule& rule) {
  const std::string threshold = shortest(rule.threshold);
  switch (rule.kind) {
    case StopRule::Kind::labels:
      return rule.threshold == 0 ? "the labels have settled"
                                 : fmt::format("at most {:g}% of the labels changed", 100 * rule.threshold);
    case StopRule::Kind::shift: return "no mean moved farther than " + threshold;
    case StopRule::Kind::inertia:
      return fmt::format("the inertia changed by at most {:g}%", 100 * rule.threshold);
    case StopRule::Kind::distance: return "the sum of distances changed by under " + threshold;
    case StopRule::Kind::likelihood: return "the change for each point is under " + threshold;
    default: return "the log-likelihood changed by under " + threshold;
  }
}

std::string stop_summary(const Step& step) {
  const std::string& method = titles_of(step).name;
  const std::string iterations = counted(static_cast<uint64_t>(step.updates), "iteration");
  if (stops_by_count(step)) return fmt::format("{} ends here, after {}.", method, iterations);
  if (!step.converged()) return fmt::format("{} stopped at its limit of {}.", method, iterations);
  return fmt::format("{} converged in {}: {}.", method, iterations, reason_for(step.met_rule));
}

std::string advice_on_going_on(const Step& step) {
  if (at_fixed_point(step)) {
    return "Further steps would change nothing. Other starts may end in a better optimum, and the findings "
           "say whether a repair would reach one.";
  }
  if (stops_by_count(step)) return "No stop rule applied. The plots show whether it has settled.";
  if (!step.converged()) return "Its stop rule was not met, so it may be far from settled.";
  return "Small changes can add up, or lead off a plateau: keep going to see whether they do.";
}

}  // namespace kstep
