// Mistakes in the weights and covariances of EM.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "engine/base/text.h"
#include "engine/check/diagnosis/mistakes/families.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;
using Sums = std::vector<ClusterSums>;

constexpr const char* kWeightRemedy =
    "Set each weight to the sum of its responsibilities, divided by the number of rows.";
constexpr const char* kOnceRemedy = "Multiply each row's term by its responsibility once.";

Mistake m_step_mistake(const char* cause, const std::string& message, const char* remedy, Field shows_in) {
  return {.cause = cause, .message = message, .remedy = remedy, .half = Half::update, .shows_in = shows_in};
}

double total_weight(const StepContext& context) {
  const std::vector<double>& weights = context.step.after.model.weights;
  return std::accumulate(weights.begin(), weights.end(), 0.0);
}

// Scales the right weights to the total of the trace's.
void scale_weights(Prediction& prediction, const StepContext& context) {
  const double total = total_weight(context);
  for (size_t c = 0; c < prediction.model.k(); ++c) {
    const double printing = context.step.after.uncertainty.weights[c];
    prediction.model.weights[c] *= total;
    prediction.rounding.weights[c] =
        (prediction.rounding.weights[c] - printing) * std::abs(total) + 2 * printing;
  }
}

void scale_scatter(Moments& rows, double factor) {
  for (double& value : rows.scatter) value *= factor;
}

// Takes the scatter about `centre`, and not about the rows' own mean.
void move_scatter(Moments& rows, std::span<const double> centre) {
  const size_t d = centre.size();
  for (size_t at = 0; at < d * d; ++at) {
    rows.scatter[at] +=
        rows.mass * (rows.mean[at / d] - centre[at / d]) * (rows.mean[at % d] - centre[at % d]);
  }
}

// `divisor` gives what a component's scatter is divided by.
Mistake divided_by(const std::string& words, const std::function<double(const ClusterSums&)>& divisor) {
  Mistake mistake = m_step_mistake("covariance-divisor", "the covariances " + words,
                                   "Divide each component's scatter by the sum of its responsibilities.",
                                   Field::covariances);
  mistake.change_sums = [=](Sums& clusters, const StepContext& /*context*/) {
    for (ClusterSums& cluster : clusters) scale_scatter(cluster.rows, cluster.rows.mass / divisor(cluster));
  };
  return mistake;
}

// The one divisor that turns the components' scatters into the trace's covariances, judged by their traces.
double common_divisor(const StepContext& context) {
  double scatter = 0;
  double traced = 0;
  for (size_t c = 0; c < context.right.clusters.size(); ++c) {
    for (size_t j = 0; j < context.step.points.d; ++j) {
      scatter += context.right.clusters[c].rows.squares(j);
      traced += context.step.after.model.covariance(c, j, j);
    }
  }
  return scatter / traced;
}

}  // namespace

Candidates wrong_weights(const StepContext& context) {
  const auto n = static_cast<double>(context.step.points.n);
  Mistake kept =
      m_step_mistake("weights-not-updated", "the weights never change", kWeightRemedy, Field::weights);
  kept.change_update = [](Prediction& prediction, const StepContext& at) {
    prediction.model.weights = at.step.before.model.weights;
    prediction.rounding.weights = prediction.exact.weights;
  };
  const double total = total_weight(context);
  Mistake scaled = m_step_mistake(
      "weights-not-normalised",
      std::abs(total / n - 1) < 1e-4
          ? "the weights are the sums of the responsibilities, not divided by the number of rows"
          : fmt::format("the weights are in the right proportions, but add up to {:.6g}", total),
      kWeightRemedy, Field::weights);
  scaled.change_update = scale_weights;
  Mistake counts =
      m_step_mistake(kUnknownCause, "the weights match counting each row for its likeliest component alone",
                     kWeightRemedy, Field::weights);
  counts.change_update = [=](Prediction& prediction, const StepContext& at) {
    for (size_t c = 0; c < prediction.model.k(); ++c)
      prediction.model.weights[c] = static_cast<double>(at.right.clusters[c].size) / n;
  };
  return {kept, scaled, counts};
}

Candidates wrong_divisors(const StepContext& context) {
  const auto n = static_cast<double>(context.step.points.n);
  const auto constant = [](const std::string& words, double divisor) {
    return divided_by(words, [=](const ClusterSums& /*cluster*/) { return divisor; });
  };
  const std::string not_mass = ", and not by each component's total responsibility";
  Candidates candidates = {
      constant("are divided by the number of rows" + not_mass, n),
      constant("are divided by the number of rows less one" + not_mass, n - 1),
      constant("are not divided by anything", 1),
      divided_by("are divided by each component's weight, and not by its total responsibility",
                 [=](const ClusterSums& cluster) { return cluster.rows.mass / n; }),
      divided_by(
          "are divided by each component's count of likeliest rows, and not by its total responsibility",
          [](const ClusterSums& cluster) { return std::max(1.0, static_cast<double>(cluster.size)); })};

  // Any other divisor can be told from a constant factor only where the components differ in mass.
  const auto [lightest, heaviest] = std::ranges::minmax_element(
      context.right.clusters, {}, [](const ClusterSums& cluster) { return cluster.rows.mass; });
  const double divisor = common_divisor(context);
  if (context.update.covariance != CovarianceKind::tied && heaviest->rows.mass > 1.1 * lightest->rows.mass &&
      divisor > 0) {
    candidates.push_back(constant(fmt::format("are all divided by {:.4g}{}", divisor, not_mass), divisor));
    candidates.back().is_fitted = true;
  }
  return candidates;
}

Candidates wrong_centres(const StepContext& /*context*/) {
  Mistake old_mean =
      m_step_mistake("covariance-about-old-mean", "the covariances match ones taken about the old means",
                     "Take them about the new means, or subtract the outer product of each mean's shift.",
                     Field::covariances);
  old_mean.about_old_mean = true;
  Candidates candidates = {old_mean};
  const auto add = [&](const char* place, std::vector<double> Float64Points::*centre) {
    candidates.push_back(
        m_step_mistake(kUnknownCause, fmt::format("the covariances match ones taken about {}", place),
                       "Subtract each component's own new mean from the rows.", Field::covariances));
    candidates.back().change_sums = [=](Sums& clusters, const StepContext& at) {
      for (ClusterSums& cluster : clusters) move_scatter(cluster.rows, at.step.points.*centre);
    };
  };
  add("the origin, with no mean subtracted", &Float64Points::origin);
  add("the mean of all the data", &Float64Points::centre);
  return candidates;
}

Mistake covariances_weighted_by(double power, bool divides_by_powers) {
  Mistake mistake = m_step_mistake(
      power == 2 ? "responsibilities-squared" : kUnknownCause,
      power == 2 ? "the covariances match weighting each row by the square of its responsibility"
      : power == 0
          ? "the covariances match counting every row in full, without its responsibility"
          : fmt::format("the covariances match weighting each row by its responsibility to the power {:.3g}",
                        power),
      kOnceRemedy, Field::covariances);
  mistake.assign_rule.responsibility_power = power;
  mistake.change_sums = [=](Sums& clusters, const StepContext& at) {
    for (size_t c = 0; c < clusters.size(); ++c) {
      Moments raised = std::move(clusters[c].rows);
      clusters[c] = at.right.clusters[c];
      Moments& rows = clusters[c].rows;
      move_scatter(raised, rows.mean);
      if (divides_by_powers && raised.mass > 0) scale_scatter(raised, rows.mass / raised.mass);
      rows.scatter = std::move(raised.scatter);
    }
  };
  return mistake;
}

Candidates squared_responsibilities(const StepContext& /*context*/) {
  Mistake throughout =
      m_step_mistake("responsibilities-squared",
                     "the parameters match weighting each row by the square of its responsibility",
                     kOnceRemedy, Field::means);
  throughout.assign_rule.responsibility_power = 2;
  Mistake but_weights = throughout;
  but_weights.change_update = [](Prediction& prediction, const StepContext& at) {
    prediction.model.weights = predict(at.step, at.right.clusters, at.update).model.weights;
  };
  return {covariances_weighted_by(2, false), covariances_weighted_by(2, true), throughout, but_weights};
}

}  // namespace kstep::check
