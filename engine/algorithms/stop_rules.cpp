// Which stop rules apply to a stage, and whether a stage ends at an assignment.
#include "engine/algorithms/stop_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/algorithms/algorithm.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using Rule = StopRule::Kind;

// Whether `rule` applies to `stage` in a fit of this kind of model. With no prefix, `never` applies only to
// the final stage.
bool rule_applies(const StopRule& rule, Stage stage, ModelKind model) {
  if (rule.only_stage.value_or(stage) != stage || std::ranges::count(stages_of(model), stage) == 0)
    return false;
  if (rule.kind == Rule::never) return rule.only_stage || stage == stages_of(model).back();
  return algorithm_of(stage).can_stop_on(rule.kind);
}

bool holds(const StopRule& rule, const Measures& m, double n) {
  const double change = std::abs(m.score_change.value_or(INFINITY));
  switch (rule.kind) {
    case Rule::labels: return m.changed && static_cast<double>(*m.changed) / n <= rule.threshold;
    case Rule::shift: return m.shift && *m.shift <= rule.threshold;
    case Rule::inertia: return m.score_change && change <= rule.threshold * (*m.score - *m.score_change);
    case Rule::distance: return m.distance_change && std::abs(*m.distance_change) < rule.threshold;
    case Rule::likelihood: return change / n < rule.threshold;
    case Rule::total_likelihood: return change < rule.threshold;
    case Rule::never: break;
  }
  return false;
}

// A rule with a prefix may wait for a later change of model, as long as its own stage can use it.
bool is_usable(const StopRule& rule, ModelKind model) {
  if (rule.only_stage)
    return rule.kind == Rule::never || algorithm_of(*rule.only_stage).can_stop_on(rule.kind);
  return std::ranges::any_of(stages_of(model), [&](Stage stage) { return rule_applies(rule, stage, model); });
}

}  // namespace

void use_stop_rules(Settings& settings, const std::vector<StopRule>& rules) {
  for (const StopRule& rule : rules) {
    if (is_usable(rule, settings.model)) continue;
    throw InputError(
        fmt::format("the stop rule {} does not apply here. k-means stops on labels, shift, inertia or "
                    "distance; EM, with {}, on likelihood, total-likelihood or shift.",
                    quote(rule.full_text()), mention(Setting::model, "gmm")));
  }
  for (const Stage stage : stages_of(settings.model)) {
    std::vector<StopRule> own = rules;
    std::erase_if(own, [&](const StopRule& rule) { return !rule_applies(rule, stage, settings.model); });
    if (!own.empty()) settings.limits(stage).rules = own;
  }
}

void measure_for_stop_rules(Step& assignment, FitContext& fit_context) {
  const std::vector<StopRule>& rules = assignment.settings->limits(assignment.stage).rules;
  if (std::ranges::count(rules, Rule::distance, &StopRule::kind) == 0) return;
  const std::unique_ptr<MinDistances> distances = fit_context.backend.min_distances();
  distances->measure(*assignment.model, *assignment.model);
  const double total = distances->total_of_roots() * fit_context.data.unit();
  Measures& measures = assignment.measures;
  if (measures.distance) measures.distance_change = total - *measures.distance;
  measures.distance = total;
}

void test_stop(Step& assignment, const Dataset& data) {
  const StageLimits& limits = assignment.settings->limits(assignment.stage);
  // No rule can hold at the first assignment of a stage or after an edit, since no update came before it.
  std::vector<StopRule> rules = assignment.measures.shift ? limits.rules : std::vector<StopRule>();
  // A shift was measured by the update before this assignment, so its rule is tested first.
  std::ranges::stable_partition(rules, [](const StopRule& rule) { return rule.kind == Rule::shift; });
  const auto met = std::ranges::find_if(rules, [&](const StopRule& rule) {
    return holds(rule, assignment.measures, static_cast<double>(data.n()));
  });
  if (met != rules.end()) {
    assignment.stop_reason = StopReason::rule;
    assignment.met_rule = *met;
  } else {
    assignment.stop_reason =
        assignment.updates >= limits.max_updates ? StopReason::iteration_limit : StopReason::none;
  }
}

}  // namespace kstep
