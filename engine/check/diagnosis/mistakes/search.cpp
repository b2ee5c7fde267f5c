// Searches the known mistakes for one that reproduces a step.
#include "engine/check/diagnosis/mistakes/search.h"

#include "engine/check/diagnosis/mistakes/families.h"
#include "engine/check/diagnosis/mistakes/fitted_mistakes.h"

namespace kstep::check {
namespace {

Candidates all_of(const StepContext& context,
                  std::initializer_list<Candidates (*)(const StepContext&)> families) {
  Candidates candidates;
  for (const auto family : families) std::ranges::move(family(context), std::back_inserter(candidates));
  return candidates;
}

std::optional<Diagnosis> half_step(const StepContext& context, const MistakeMatcher& matcher) {
  const Transition& step = context.step;
  const char* remedy = "Write each record after the update, with what the assignment before it found.";
  if (matcher.counts_are_ahead()) {
    return {
        {{"half-step", "the labels or sizes are half a step ahead: they are those of the record's own means",
          remedy}}};
  }
  if (step.after.model != step.before.model || context.next == nullptr) return std::nullopt;
  const TracedState next(*context.next, context.next->digits, step.units, step.points);
  const Transition late{.points = step.points, .units = step.units, .before = step.before, .after = next};
  const ReplayedPass pass = replay(step.points, step.before, {});
  if (!update_fits(late, pass.clusters, context.update)) return std::nullopt;
  return {
      {{"half-step",
        std::string(context.subject()) + " are half a step behind: this update shows only in the next record",
        remedy}}};
}

// The faults that are tested for directly, and not by a replay with a mistake.
std::optional<Diagnosis> diagnose_directly(const StepContext& context, const MistakeMatcher& matcher) {
  std::optional<Diagnosis> found = half_step(context, matcher);
  if (!found && !context.is_mixture()) found = diagnose_integer_means(context);
  if (found) found->is_replayed = true;
  return found;
}

bool has_something_to_explain(const StepContext& context, const MistakeMatcher& matcher) {
  return matcher.right().match == Match::off || !counts_agree(context.step.after.record, context.right);
}

}  // namespace

std::optional<Diagnosis> diagnose(const StepContext& context, bool with_fitting) {
  const MistakeMatcher matcher(context);
  if (!has_something_to_explain(context, matcher)) return std::nullopt;
  if (std::optional<Diagnosis> found = diagnose_directly(context, matcher)) return found;
  if (!context.is_mixture()) {
    return matcher.best_of(
        all_of(context, {stale_sums, saturated_sums, one_cluster, overflowing_distances, wrapped_labels,
                         dropped_rows, transposed_means, wrong_distances, medians}));
  }
  std::optional<Diagnosis> found =
      matcher.best_of(all_of(context, {stale_sums, wrong_centres, wrong_weights, wrong_divisors,
                                       wrong_densities, wrong_responsibilities, squared_responsibilities,
                                       underflows, dropped_rows, transposed_means}));
  if (!with_fitting || (found && found->unexplained.empty())) return found;
  std::optional<Diagnosis> fitted = diagnose_by_fitting(context, matcher);
  return fitted ? fitted : found;
}

std::optional<Diagnosis> diagnose_objective(const StepContext& context) {
  return MistakeMatcher(context).best_of(context.is_mixture()
                                             ? all_of(context, {wrong_densities, wrong_constants})
                                             : all_of(context, {overflowing_distances, wrong_distances}));
}

std::optional<Diagnosis> diagnose_among(const StepContext& context, const std::vector<Mistake>& suspects) {
  if (suspects.empty()) return std::nullopt;
  const MistakeMatcher matcher(context);
  if (suspects[0].cause == "half-step" || suspects[0].cause == "integer-means")
    return diagnose_directly(context, matcher);
  return matcher.best_of(suspects);
}

std::optional<Diagnosis> diagnose_within_tolerance(const StepContext& context, bool with_tails) {
  // On a few whole numbers, a tie that is broken the other way can give exactly what some mistake would.
  if (context.step.points.n < 100) return std::nullopt;
  std::optional<Diagnosis> found = context.is_mixture() ? std::nullopt : diagnose_integer_means(context);
  // The fewer numbers there are to match, the likelier it is that some candidate matches them by chance.
  const size_t numbers = context.step.before.model.means.size();
  const double closer = numbers >= 24 ? 8 : numbers >= 8 ? 20 : 1e5;
  const MistakeMatcher matcher(context, true);
  if (!found) found = matcher.best_of(stale_sums(context), closer);
  if (!found && context.is_mixture()) found = matcher.best_of({wrong_centres(context).front()}, closer);
  return !found && with_tails ? matcher.best_of(dropped_rows(context), closer) : found;
}

}  // namespace kstep::check
