// Joins the hints, the patterns and the evidence on the wrong half into one message and its remedy.
#include "engine/check/diagnosis/description/description.h"

#include <fmt/format.h>

#include <numeric>

#include "engine/base/text.h"
#include "engine/check/diagnosis/description/hints.h"
#include "engine/check/diagnosis/description/patterns.h"
#include "engine/check/diagnosis/description/wrong_half.h"
#include "engine/check/diagnosis/empty_clusters.h"
#include "engine/check/diagnosis/mistakes/families.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;

std::string title_of(Half half, bool mixture) {
  if (!mixture) return name_of(half, kHalfNames);
  return half == Half::assignment ? "E-step" : "M-step";
}

// Where to look, and what else to record. It asks for nothing that the record has.
std::string usual_remedy(const StepComparison& comparison, std::optional<Half> half,
                         const std::vector<std::string>& fields_off) {
  const TraceRecord& record = comparison.step.after.record;
  const bool mixture = record.model.is_mixture();
  if (comparison.parameters.match != Match::off) {
    return counts_agree(record, comparison.pass)
               ? "The update is right, so look at how the objective is added up."
               : "Look at how the labels and sizes are counted and recorded.";
  }
  if (half == Half::update) {
    return mixture ? fmt::format("Look at how the M-step adds up and divides the {}.", listed(fields_off))
                   : "Look at the sums and the division.";
  }
  const std::string labels =
      record.labels.empty() ? " Record each row's label too, and kstep will name the wrong rows." : "";
  if (half == Half::assignment) {
    return (mixture ? "Look at the densities, and at how they are normalised."
                    : "Look at the assignment: the distances, and the choice of the least.") +
           labels;
  }
  const std::vector<double>& weights = record.model.weights;
  if (mixture && std::abs(std::accumulate(weights.begin(), weights.end(), 0.0) - 1) > 0.05)
    return "Check that each row's responsibilities add up to 1, and that the M-step uses every row once.";
  std::vector<std::string> missing;
  if (record.labels.empty()) missing.emplace_back("each row's label");
  if (record.sizes.empty()) missing.emplace_back("the sizes");
  if (!record.objective) missing.emplace_back("the objective");
  if (missing.empty()) return "Look at what the clusters, columns and rows that are off have in common.";
  return fmt::format("Record {} too, so that kstep can tell a wrong assignment from a wrong update.",
                     listed(missing));
}

// Describes a record whose parameters repeat those of an earlier update. An assignment that is not made again
// gives that, and so does an update that is skipped. Empty for other records, and where the assignment is
// seen to be right.
std::optional<Description> describe_repeat(const StepComparison& comparison, const Model& start) {
  const Transition& step = comparison.step;
  const TraceRecord& record = step.after.record;
  if (step.after.model != step.before.model || step.before.model == start ||
      comparison.parameters.match != Match::off)
    return std::nullopt;
  const bool has_counts = !record.labels.empty() || !record.sizes.empty();
  if (has_counts ? counts_agree(record, comparison.pass) : comparison.objective_fits_assignment)
    return std::nullopt;
  const bool has_old_counts =
      record.labels == step.before.record.labels && record.sizes == step.before.record.sizes;
  if (has_counts && !has_old_counts) return std::nullopt;
  const std::string remedy =
      "Check that each iteration assigns the rows again from the new parameters, and that no record is "
      "written twice.";
  if (!has_counts) {
    return Description{
        {{kUnknownCause, "no mean has moved since the last update, although the run had not converged",
          remedy + " Check too that the update runs."}},
        true};
  }
  return Description{{{kUnknownCause,
                       fmt::format("no mean has moved, and the {} are still those of the iteration before",
                                   record.labels.empty() ? "sizes" : "labels"),
                       remedy, Half::assignment}},
                     true};
}

}  // namespace

Description describe(const StepComparison& comparison, const Model& start, bool was_searched) {
  const TraceRecord& record = comparison.step.after.record;
  const ReplayedPass& pass = comparison.pass;
  if (const std::optional<Hint> hint = find_hint(comparison, start, was_searched)) {
    return {{{kUnknownCause, hint->clause, hint->remedy}}, true};
  }
  if (std::optional<Description> repeat = describe_repeat(comparison, start)) return std::move(*repeat);
  WrongHalf wrong = wrong_half(comparison);
  bool is_explained = false;
  std::string remedy;
  std::vector<std::string> clauses;
  std::vector<std::string> fields_off;
  std::vector<std::string> plainly_off;  // the fields with no pattern
  for (const Field field : {Field::means, Field::weights, Field::covariances}) {
    if (!comparison.parameters.is_off(field)) continue;
    fields_off.push_back(name_of(field, kFieldNames));
    const std::optional<Pattern> pattern = pattern_in(field, comparison);
    // Wrong labels or means spoil the rest, in places that say nothing more.
    if (!pattern || (!pattern->is_rule && (fields_off.size() > 1 || !pass.wrong.empty()))) {
      plainly_off.push_back(fields_off.back());
      continue;
    }
    clauses.push_back(pattern->clause);
    if (remedy.empty()) remedy = pattern->remedy;
    if (!pattern->is_rule || fields_off.size() > 1 ||
        (wrong.half == Half::assignment && !counts_agree(record, pass)))
      continue;
    // No assignment moves the numbers by so simple a rule.
    is_explained = true;
    if (wrong.half != Half::update) wrong = {Half::update, ""};
  }
  if (!pass.wrong.empty()) {
    clauses.push_back(fmt::format("{} of {} {} wrong", grouped(pass.wrong.size()),
                                  counted(comparison.step.points.n, "label"),
                                  pass.wrong.size() == 1 ? "is" : "are"));
  }
  if (!sizes_off(record, pass.clusters).empty()) plainly_off.emplace_back("sizes");
  if (!plainly_off.empty()) clauses.push_back(fmt::format("the {} are off", listed(plainly_off)));
  if (comparison.objective_off)
    clauses.push_back(comparison.numbers_agree() ? objective_pattern(comparison) : "the objective is off");
  clauses.insert(clauses.end(), comparison.broken.begin(), comparison.broken.end());

  std::string message = join(clauses, "; ");
  const bool may_be_sampled = !is_explained && !fields_off.empty() && !comparison.objective_fits_assignment &&
                              (wrong.half != Half::assignment || comparison.objective_off) &&
                              (record.sizes.empty() || !counts_agree(record, pass));
  if (const std::optional<Hint> hint = may_be_sampled ? sampling_hint(comparison) : std::nullopt) {
    return {{{kUnknownCause, message + "; " + hint->clause,
              hint->remedy + " Otherwise: " + usual_remedy(comparison, wrong.half, fields_off), wrong.half}}};
  }
  if (!wrong.evidence.empty()) message += "; " + wrong.evidence;
  if (wrong.half && !fields_off.empty())
    message += fmt::format(", so the {} is wrong", title_of(*wrong.half, record.model.is_mixture()));
  if (remedy.empty()) remedy = usual_remedy(comparison, wrong.half, fields_off);
  return {{{kUnknownCause, message, remedy, wrong.half}}, is_explained};
}

Diagnosis describe_not_finite(const StepComparison& comparison, const StepContext& context,
                              std::optional<Diagnosis> mistake) {
  const Transition& step = comparison.step;
  const ReplayedPass& pass = comparison.pass;
  UpdateRule lenient = comparison.update;
  lenient.ignores_empty = true;
  const bool rest_is_right = update_fits(step, pass.clusters, lenient);
  if (!mistake) mistake = diagnose_underflow_to_nan(context);
  if (!mistake && rest_is_right && !is_usable(step.after.model) && !empty_clusters(pass).empty()) {
    mistake = Diagnosis{{"", empty_clusters(pass) + ", and the rest is right",
                         "Keep the old mean where a count is zero.", Half::update}};
  }
  Diagnosis found = mistake.value_or(
      Diagnosis{{.remedy = "Look for 0/0, the logarithm of 0, and memory that was never set."}});
  found.others.clear();
  found.is_replayed = false;
  found.mistake.cause = "not-finite";
  found.mistake.message = comparison.broken[0] + (mistake ? ": " + found.mistake.message : "");
  return found;
}

}  // namespace kstep::check
