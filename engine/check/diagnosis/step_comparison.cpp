// Compares one step of a trace with the correct replay, trying the conventions in which right programs
// differ.
#include "engine/check/diagnosis/step_comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "engine/base/setting.h"
#include "engine/base/text.h"
#include "engine/check/diagnosis/empty_clusters.h"
#include "engine/check/diagnosis/objective_forms.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;

// The fraction of the rows that an epsilon in the responsibilities may lose, and still be a convention.
constexpr double kMostLostMass = 0.01;

// The most constrained kind that the model's covariances have. Every 1 × 1 matrix is diagonal and a single
// component is always tied, so those cases do not count.
CovarianceKind covariance_kind_of(const Model& model) {
  const size_t d = model.d;
  bool diagonal = d > 1;
  bool spherical = true;
  bool tied = model.k() > 1;
  for (size_t at = 0; at < model.covariances.size(); ++at) {
    const double value = model.covariances[at];
    if (at / d % d != at % d) diagonal = diagonal && value == 0;
    const double first = model.covariances[at - at % (d * d)];
    if (at / d % d == at % d) spherical = spherical && std::abs(value - first) <= 1e-6 * std::abs(first);
    tied = tied && value == model.covariances[at % (d * d)];
  }
  if (tied) return CovarianceKind::tied;
  return !diagonal ? CovarianceKind::full : spherical ? CovarianceKind::spherical : CovarianceKind::diag;
}

// Looks for another regularisation, or for another divisor, that fits this step and that the earlier
// steps would also have passed.
void choose_regulariser(StepComparison& comparison, const Declared& declared) {
  const Transition& step = comparison.step;
  const auto under = [&](const UpdateRule& update) {
    return predict(step, comparison.pass.clusters, update);
  };
  const UpdateRule usual = comparison.update;
  UpdateRule mistaken = usual;
  // This mistake also enlarges the diagonal, and must not pass for a convention.
  mistaken.about_old_mean = true;
  if (comparison.parameters.match == Match::off ? update_fits(step, comparison.pass.clusters, mistaken)
                                                : declared.reg.has_value()) {
    return;
  }
  const size_t at = surest_variance(comparison.prediction);
  const double surplus = step.after.model.covariances[at] - comparison.prediction.model.covariances[at];
  if (!(std::abs(surplus) > 100 * comparison.prediction.exact.covariances[at]) &&
      comparison.parameters.match != Match::off)
    return;
  for (const UpdateRule& other : other_regularisers(step, comparison.prediction, usual)) {
    if (comparison.try_prediction(under(other))) comparison.update = other;
  }
}

void choose_covariance_convention(StepComparison& comparison, const Declared& declared) {
  const Transition& step = comparison.step;
  const auto under = [&](const UpdateRule& update) {
    return predict(step, comparison.pass.clusters, update);
  };
  UpdateRule& update = comparison.update;
  const CovarianceKind kind = covariance_kind_of(step.after.model);
  // Once a step has been right, the kind may only turn out to be freer than it seemed, or be that of the
  // record before.
  const bool is_freer = kind == CovarianceKind::full ||
                        (kind == CovarianceKind::diag && update.covariance == CovarianceKind::spherical);
  const bool may_change =
      update.reg_leeway == HUGE_VAL || is_freer || kind == covariance_kind_of(step.before.model);
  if (comparison.parameters.match == Match::off && kind != update.covariance && may_change) {
    UpdateRule other = update;
    other.covariance = kind;
    // An undeclared kind is taken even if it does not fit, so that a mistake can be found under it.
    if (!declared.covariance) comparison.set_prediction(under(other));
    if (!declared.covariance || comparison.try_prediction(under(other))) update = other;
  }
  if (comparison.parameters.match != Match::exact) choose_regulariser(comparison, declared);
  const double tolerance = comparison.prediction.rounding.covariances[surest_variance(comparison.prediction)];
  // The assumed number and the program's own may each be a tolerance away from the record, on opposite sides.
  if (comparison.parameters.match != Match::off)
    update.reg_leeway = std::min(update.reg_leeway, 2 * tolerance * step.points.unit * step.points.unit);
  if (update.covariance != declared.covariance.value_or(CovarianceKind::full)) {
    const std::string& name = name_of(update.covariance, kCovarianceNames);
    comparison.note_convention(fmt::format("the covariances are {}", name == "diag" ? "diagonal" : name),
                               mention(Setting::covariance, name), declared.covariance.has_value());
  }
  // Textbook EM adds nothing, so that is worth a word only if something else was declared.
  if (declared.reg ? update.reg != *declared.reg : update.reg != 0 && update.reg != Settings().reg) {
    comparison.note_convention(
        fmt::format("{} is added to each variance", update.reg == 0 ? "nothing" : shortest(update.reg)),
        mention(Setting::reg, shortest(update.reg)), declared.reg.has_value());
  }
  if (update.variance_floor > 0)
    comparison.note_convention(fmt::format("no variance falls below {}", shortest(update.variance_floor)), "",
                               false);
  if (update.divisor == Divisor::mass_less_one)
    comparison.note_convention("covariances divide by the mass less one", "", false);
  if (update.divisor == Divisor::unbiased_for_weights)
    comparison.note_convention("covariances are unbiased for weighted rows, as in numpy.cov with aweights",
                               "", false);
}

// Compares the record's objective with the right one, and then with the other forms in which programs report
// it.
void compare_objective(StepComparison& comparison) {
  const TracedState& after = comparison.step.after;
  const ReplayedPass& pass = comparison.pass;
  if (!after.record.objective) return;
  const double traced = *after.record.objective;
  const double error = std::abs(traced - pass.objective);
  comparison.objective_is_exact = error <= after.objective_uncertainty + 1e-5 * pass.objective_tolerance;
  comparison.objective_fits_assignment = error <= after.objective_uncertainty + pass.objective_tolerance;
  if (comparison.objective_fits_assignment) return;
  comparison.objective_off = {.field = Field::objective,
                              .traced = traced,
                              .right = pass.objective,
                              .tolerance = after.objective_uncertainty + pass.objective_tolerance};
  const Float64Points& points = comparison.step.points;
  std::optional<std::string> form = objective_form(after, pass, points);
  comparison.objective_fits_assignment = form.has_value();
  const bool may_be_guarded = comparison.numbers_agree();
  if (!form && may_be_guarded) form = guarded_objective_form(after, pass);
  if (!form && is_usable(after.model)) {
    const ReplayedPass next = replay(points, after, {}, comparison.assign_rule);
    form = objective_form(after, next, points);
    if (!form && may_be_guarded) form = guarded_objective_form(after, next);
    if (form) form = " that of the next assignment" + (form->empty() ? "" : "," + *form);
  }
  if (form) {
    comparison.note_convention("the objective is" + *form, "", false);
    comparison.objective_off.reset();
  } else if (comparison.numbers_agree() && std::abs(traced - pass.float32_objective) <= error / 4) {
    comparison.fault =
        Diagnosis{{.cause = "sum-saturated",
                   .message = "the objective matches a float32 sum that grew too large to take in its terms",
                   .remedy = "Add in double, or in blocks.",
                   .half = Half::assignment}};
  }
}

void check_weights(StepComparison& comparison) {
  const std::vector<double>& weights = comparison.step.after.model.weights;
  const std::vector<double>& leeway = comparison.prediction.rounding.weights;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (std::abs(total - 1) <= std::accumulate(leeway.begin(), leeway.end(), 0.0) || !std::isfinite(total))
    return;
  comparison.broken.push_back(fmt::format("the weights add up to {:.7g} and not to 1", total));
}

// The fraction of the rows that the pass gives to no cluster.
double lost_mass(const StepComparison& comparison) {
  double mass = 0;
  for (const ClusterSums& cluster : comparison.pass.clusters) mass += cluster.rows.mass;
  return 1 - mass / static_cast<double>(comparison.step.points.n);
}

StepComparison compare_under(const Transition& step, const Declared& declared, const UpdateRule& update,
                             const AssignRule& rule) {
  StepComparison comparison{.step = step,
                            .update = update,
                            .assign_rule = rule,
                            .pass = replay(step.points, step.before, step.after.record.labels, rule)};
  comparison.broken = broken_invariants(step.after, step.points, false);
  if (rule.density_epsilon > 0) {
    // The weights lack the lost mass too, unless the program normalises them.
    const std::vector<double>& weights = step.after.model.weights;
    comparison.update.weights_over_n =
        1 - std::accumulate(weights.begin(), weights.end(), 0.0) > lost_mass(comparison) / 2;
  }
  comparison.set_prediction(predict(step, comparison.pass.clusters, comparison.update));
  if (step.after.model.is_mixture()) {
    choose_covariance_convention(comparison, declared);
    if (is_singular_as_printed(step.after) && is_usable(comparison.prediction.model)) {
      std::erase_if(comparison.broken,
                    [](const std::string& clause) { return clause.ends_with("positive definite"); });
    }
    if (!comparison.update.weights_over_n) check_weights(comparison);
  } else {
    choose_empty_policy(comparison, declared);
  }
  compare_objective(comparison);
  return comparison;
}

}  // namespace

void StepComparison::set_prediction(Prediction expected) {
  prediction = std::move(expected);
  parameters = compare_models(step, prediction, step.after.model);
}

bool StepComparison::try_prediction(Prediction other) {
  if (compare_models(step, other, step.after.model).match >= parameters.match) return false;
  set_prediction(std::move(other));
  return true;
}

void StepComparison::note_convention(const std::string& words, const std::string& option, bool contradicts) {
  conventions.push_back(option.empty() ? words : fmt::format("{} ({})", words, option));
  if (!contradicts) return;
  fault = Diagnosis{{"convention", words + ", which is not what was declared",
                     option.empty() ? "Correct the program, or leave the option out."
                                    : fmt::format("If that is meant, use {}.", option),
                     Half::update}};
}

StepComparison compare_step(const Transition& step, const Declared& declared, const UpdateRule& update) {
  StepComparison low = compare_under(step, declared, update, {});
  const TraceRecord& record = step.after.record;
  const bool plainly_agrees = low.numbers_agree() && low.conventions.empty();
  if (plainly_agrees || low.pass.near_ties == 0 || !record.labels.empty() || record.model.is_mixture())
    return low;
  // The tolerance allows for near-ties, but not for the choice between two equal means, which moves a whole
  // cluster. So try ties going to the highest cluster too.
  StepComparison high = compare_under(step, declared, update, {.ties_go_high = true});
  if (high.numbers_agree() && (!low.numbers_agree() || high.conventions.size() < low.conventions.size()))
    return high;
  return low;
}

std::vector<AssignRule> e_step_guards(const StepComparison& usual) {
  std::vector<AssignRule> guards;
  for (const double added : {1e-6, 1e-5, 1e-4, 1e-3, 1e-7, 1e-8}) guards.push_back({.added_variance = added});
  // Where a density underflows, an epsilon hides a mistake that loses the whole row.
  if (usual.pass.least_exponent < std::log(std::numeric_limits<float>::min())) return guards;
  for (const double epsilon : kDensityEpsilons) {
    if (usual.pass.least_exponent < std::log(1e6 * epsilon)) guards.push_back({.density_epsilon = epsilon});
  }
  return guards;
}

std::optional<StepComparison> compare_guarded_step(const Transition& step, const Declared& declared,
                                                   const UpdateRule& update, const AssignRule& guard) {
  StepComparison comparison = compare_under(step, declared, update, guard);
  if (!comparison.is_right() || lost_mass(comparison) > kMostLostMass) return std::nullopt;
  comparison.note_convention(
      guard.added_variance > 0
          ? fmt::format("the E-step adds {} to each variance", shortest(guard.added_variance))
          : fmt::format("the E-step adds {:.2g} to each row's total density, so remote rows count for less",
                        guard.density_epsilon),
      "", false);
  return comparison;
}

}  // namespace kstep::check
