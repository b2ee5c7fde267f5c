// Mistakes in the densities and responsibilities of EM.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "engine/base/text.h"
#include "engine/check/diagnosis/mistakes/families.h"

namespace kstep::check {
namespace {

// The logarithms at which a density becomes zero: in float64, in float32, and in float32 without subnormals.
constexpr std::pair<double, const char*> kUnderflows[] = {
    {-745.13, "float64"}, {-103.97, "float32"}, {-87.34, "float32"}};
constexpr const char* kLogSumExp = "Work with log densities, and subtract each row's largest before exp.";

Mistake e_step_mistake(const char* cause, const std::string& words, const std::string& remedy,
                       const AssignRule& rule) {
  return {.cause = cause,
          .message = "the parameters match " + words,
          .remedy = remedy,
          .half = Half::assignment,
          .assign_rule = rule};
}

void allow_any_weights(Prediction& prediction, const StepContext& /*context*/) {
  std::ranges::fill(prediction.rounding.weights, HUGE_VAL);
}

}  // namespace

Mistake density_with(double weight_power, double determinant_power, double exponent_factor) {
  const AssignRule rule{.weight_power = weight_power,
                        .determinant_power = determinant_power,
                        .exponent_factor = exponent_factor};
  if (weight_power == exponent_factor && determinant_power == exponent_factor) {
    return e_step_mistake(
        kUnknownCause,
        fmt::format("responsibilities that are raised to the power {:.3g}, and normalised again",
                    exponent_factor),
        "Make each responsibility proportional to the weight times the density.", rule);
  }
  // The first term that is wrong gives the cause.
  const char* cause = kUnknownCause;
  std::vector<std::string> clauses;
  std::vector<std::string> remedies;
  const auto add = [&](const char* name, std::string clause, const char* remedy) {
    if (clauses.empty()) cause = name;
    clauses.push_back(std::move(clause));
    remedies.emplace_back(remedy);
  };
  if (exponent_factor != 1) {
    add("exponent-factor",
        exponent_factor == 2
            ? "lack the ½ in the exponent"
            : fmt::format("have {:.3g} in the exponent in place of -½", -exponent_factor / 2),
        "Multiply the squared Mahalanobis distance by −½.");
  }
  const char* subtract_half = "Subtract half the log-determinant from each log density.";
  if (determinant_power == 0) {
    add("no-log-determinant", "lack the determinant of the covariance", subtract_half);
  } else if (determinant_power != 1) {
    add("determinant-power",
        determinant_power == 2
            ? "are divided by the determinant in place of its square root"
            : fmt::format("are divided by the determinant to the power {:.3g} in place of ½",
                          determinant_power / 2),
        subtract_half);
  }
  const char* add_weight = "Add the log of its weight to each component's log density, once.";
  if (weight_power == 0) {
    add("no-weights", "ignore the weights", add_weight);
  } else if (weight_power != 1) {
    add(kUnknownCause, fmt::format("are multiplied by the weight to the power {:.3g}", weight_power),
        add_weight);
  }
  return e_step_mistake(cause, "densities that " + join(clauses, ", and "), join(remedies, " "), rule);
}

Candidates wrong_densities(const StepContext& context) {
  Candidates candidates = {density_with(1, 0, 1), density_with(0, 1, 1),  density_with(1, 2, 1),
                           density_with(1, 1, 2), density_with(1, -1, 1), density_with(1, 1, -1)};
  const char* invert = "Use the inverse of the whole covariance in the exponent.";
  const auto add = [&](const char* cause, const char* words, Precision precision, double determinant_power) {
    candidates.push_back(e_step_mistake(cause, words, invert,
                                        {.determinant_power = determinant_power, .precision = precision}));
  };
  add("covariance-not-inverted",
      "densities that have the covariance in the exponent, in place of its inverse", Precision::covariance,
      1);
  add("covariance-not-inverted", "densities that take the covariance for its inverse throughout",
      Precision::covariance, -1);
  add(kUnknownCause, "densities that have no covariance in the exponent", Precision::identity, 1);
  add(kUnknownCause, "densities that ignore the covariances", Precision::identity, 0);
  if (context.step.points.d > 1)
    add(kUnknownCause, "densities that have only the variances in the exponent", Precision::inverse_diagonal,
        1);
  return candidates;
}

Candidates wrong_responsibilities(const StepContext& context) {
  const char* keep_soft = "Weight each row by its responsibility, in every component.";
  const char* normalise = "Divide each row's weighted densities by their sum over the components.";
  const AssignRule over_rows{.responsibilities = Responsibilities::over_rows};
  Candidates candidates = {
      e_step_mistake("hard-assignments", "giving each row wholly to its likeliest component", keep_soft,
                     {.responsibilities = Responsibilities::hard}),
      e_step_mistake("hard-assignments", "giving each row wholly to its nearest mean", keep_soft,
                     {.weight_power = 0,
                      .determinant_power = 0,
                      .precision = Precision::identity,
                      .responsibilities = Responsibilities::hard}),
      e_step_mistake("responsibilities-wrong-axis",
                     "responsibilities that add up to 1 over the rows, and not over the components",
                     normalise, over_rows)};
  // A factor on one component's responsibilities changes its weight alone. Those of the wrong axis are all
  // equal.
  const auto [lightest, heaviest] = std::ranges::minmax(context.step.after.model.weights);
  if (heaviest > 1.01 * lightest) {
    candidates.push_back(e_step_mistake(kUnknownCause,
                                        "responsibilities that are never normalised over the components",
                                        normalise, over_rows));
    candidates.back().change_update = allow_any_weights;
  }
  return candidates;
}

Candidates underflows(const StepContext& context) {
  Candidates candidates;
  for (const auto& [least, type] : kUnderflows) {
    if (context.right.least_exponent >= least) continue;
    for (const bool spreads : {false, true}) {
      candidates.push_back(
          {.cause = "underflow",
           .message = fmt::format("the parameters match {} densities that underflow, so that remote rows {}",
                                  type, spreads ? "go equally to all components" : "count for nothing"),
           .remedy = kLogSumExp,
           .half = Half::assignment,
           .assign_rule = {.least_exponent = least, .spreads_lost_rows = spreads}});
    }
  }
  for (const double epsilon : kDensityEpsilons) {
    if (context.right.least_exponent >= std::log(epsilon)) continue;
    candidates.push_back(e_step_mistake(
        "underflow",
        fmt::format("adding {:.2g} to each row's total density, so that rows with a lower density are lost",
                    epsilon),
        fmt::format("{} The total is then at least 1, and needs no epsilon.", kLogSumExp),
        {.density_epsilon = epsilon}));
  }
  return candidates;
}

Mistake constant_off_by(double offset) {
  return {.cause = "normalising-constant",
          .message = fmt::format(
              "each row's log-likelihood is {:.4g} too {}, as from a wrong constant in the density",
              std::abs(offset), offset > 0 ? "high" : "low"),
          .remedy =
              "Divide each density by (2π)^(d/2), where d is the number of columns. The updates do not "
              "depend on it.",
          .half = Half::assignment,
          .objective_offset = offset};
}

Candidates wrong_constants(const StepContext& context) {
  const auto d = static_cast<double>(context.step.points.d);
  const double right = d / 2 * kLogTwoPi;
  const auto k = static_cast<double>(context.right.clusters.size());
  Candidates candidates;
  const auto add = [&](double log_constant, const std::string& words) {
    if (log_constant == right) return;
    candidates.push_back(constant_off_by(right - log_constant));
    candidates.back().message = fmt::format(
        "the objective matches densities that are divided by {} in place of (2π)^{}", words, d / 2);
  };
  for (const double power : {0.5, 1.0, d, -d / 2, k / 2, d / 4, std::floor(d / 2)})
    add(power * kLogTwoPi, fmt::format("(2π)^{}", power));
  add(d / 2 * std::log(std::numbers::pi), fmt::format("π^{}", d / 2));
  return candidates;
}

std::optional<Diagnosis> diagnose_underflow_to_nan(const StepContext& context) {
  const Transition& step = context.step;
  const auto is_nan = [](double value) { return std::isnan(value); };
  // Without a guard, one row of 0/0 makes every mean NaN. With one, the log-likelihood is still -infinity.
  if (!std::ranges::all_of(step.after.model.means, is_nan) && step.after.record.objective != -HUGE_VAL)
    return std::nullopt;
  for (const auto& [least, type] : kUnderflows) {
    if (context.right.least_exponent >= least) continue;
    Diagnosis found;
    replay(step.points, step.before, {}, {.least_exponent = least},
           [&](uint64_t point, std::span<const double> responsibilities) {
             if (std::ranges::max(responsibilities) == 0) found.rows.push_back(static_cast<uint32_t>(point));
           });
    found.mistake = {.cause = "underflow",
                     .message = fmt::format("every density of {} underflows to zero in {}",
                                            counted(found.rows.size(), "row"), type),
                     .remedy = kLogSumExp,
                     .half = Half::assignment};
    return found;
  }
  return std::nullopt;
}

}  // namespace kstep::check
