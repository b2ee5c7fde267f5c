// Weighs the evidence on which half is wrong. Labels, sizes and objectives show the assignment directly.
// Otherwise it uses what a right update keeps, whatever the assignment: the weighted mean of the means is the
// data's mean.
#include "engine/check/diagnosis/description/wrong_half.h"

#include <numeric>
#include <set>

#include "engine/data/linalg.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;

enum class Balance { kept, broken, unclear };

// Sums over the clusters what the trace has too much of, in some total that a right update keeps.
struct Surplus {
  void add(double difference, double tolerance) {
    net += difference;
    gross += std::abs(difference);
    leeway += tolerance;
  }
  // That the differences cancel says something only if they are large themselves.
  Balance balance() const {
    return !(std::abs(net) <= leeway) ? Balance::broken
           : gross > 10 * leeway      ? Balance::kept
                                      : Balance::unclear;
  }

  double net = 0;
  double gross = 0;
  double leeway = 0;
};

// Whether a mixture's weights and means keep the data's mean.
Balance balance_of_means(const StepComparison& comparison) {
  const Model& traced = comparison.step.after.model;
  const Model& right = comparison.prediction.model;
  const Model& printing = comparison.step.after.uncertainty;
  const double roundoff = sum_roundoff(static_cast<double>(comparison.step.points.n));
  Balance all = Balance::unclear;
  for (size_t j = 0; j < traced.d; ++j) {
    Surplus surplus;
    for (size_t c = 0; c < traced.k(); ++c) {
      const double mean = traced.mean(c)[j];
      const double magnitude = comparison.step.after.magnitude(j, mean) + comparison.step.points.deviation[j];
      surplus.add(traced.weights[c] * mean - right.weights[c] * right.mean(c)[j],
                  printing.weights[c] * std::abs(mean) +
                      traced.weights[c] * (printing.mean(c)[j] + 2 * roundoff * magnitude));
    }
    if (surplus.balance() == Balance::broken) return Balance::broken;
    if (surplus.balance() == Balance::kept) all = Balance::kept;
  }
  return all;
}

// Whether a mixture keeps the data's total variance, which is that within the components plus that between
// them.
Balance balance_of_variance(const StepComparison& comparison) {
  const Model& traced = comparison.step.after.model;
  const Prediction& right = comparison.prediction;
  Surplus surplus;
  for (size_t c = 0; c < traced.k(); ++c) {
    for (size_t j = 0; j < traced.d; ++j) {
      const auto square = [&](const Model& model) {
        return model.covariance(c, j, j) + std::pow(model.mean(c)[j], 2);
      };
      surplus.add(traced.weights[c] * square(traced) - right.model.weights[c] * square(right.model),
                  traced.weights[c] * right.rounding.covariance(c, j, j));
    }
  }
  return surplus.balance();
}

// Whether the means of k-means that are off could be those of some other split of their clusters' rows. Their
// sizes would be whole numbers, and would weight them to the mean of those rows. That is an equation for each
// column, so it can tell only where the clusters outnumber the columns by one at most.
Balance balance_of_split(const StepComparison& comparison) {
  const Transition& step = comparison.step;
  const Model& traced = step.after.model;
  const size_t d = traced.d;
  std::set<size_t> off;
  for (const Difference& difference : comparison.parameters.off) off.insert(difference.cluster);
  if (off.size() > d + 1) return Balance::unclear;
  const std::vector<size_t> clusters(off.begin(), off.end());
  Moments rows{.mean = std::vector<double>(d), .scatter = std::vector<double>(d)};
  for (const size_t c : clusters) rows.merge(comparison.pass.clusters[c].rows);
  if (rows.mass == 0) return Balance::unclear;

  // How far each equation could be off by rounding, and by rows that went unnoticed to the other clusters.
  std::vector<double> errors(d, 1e-300);
  for (size_t at = 0; at < traced.means.size(); ++at) {
    const size_t j = at % d;
    const double magnitude = step.after.magnitude(j, traced.means[at]) + step.points.deviation[j];
    const double share = comparison.pass.clusters[at / d].rows.mass / rows.mass;
    errors[j] += off.contains(at / d)
                     ? (step.after.uncertainty.means[at] + sum_roundoff(rows.mass) * magnitude) /
                           static_cast<double>(off.size())
                     : 2 * share * std::abs(traced.means[at] - comparison.prediction.model.means[at]);
  }
  // The unknowns are the shares of all clusters but the first, whose mean is the origin here.
  const size_t unknowns = clusters.size() - 1;
  const auto offset = [&](std::span<const double> point, size_t j) {
    return (point[j] - traced.mean(clusters[0])[j]) / errors[j];
  };
  const auto column = [&](size_t i, size_t j) { return offset(traced.mean(clusters[i + 1]), j); };
  Matrix normal(unknowns * unknowns);
  for (size_t at = 0; at < normal.size(); ++at) {
    for (size_t j = 0; j < d; ++j) normal[at] += column(at / unknowns, j) * column(at % unknowns, j);
  }
  const std::optional<Matrix> inverse = unknowns == 0 ? Matrix() : invert_positive(normal, unknowns);
  if (!inverse) return Balance::unclear;

  std::vector<double> residuals(d);
  for (size_t j = 0; j < d; ++j) residuals[j] = offset(rows.mean, j);
  double farthest_from_whole = 0;
  bool has_other_sizes = false;
  for (size_t i = 0; i < unknowns; ++i) {
    double share = 0;
    double share_error = 0;
    for (size_t j = 0; j < d; ++j) {
      double coefficient = 0;
      for (size_t other = 0; other < unknowns; ++other)
        coefficient += (*inverse)[i * unknowns + other] * column(other, j);
      share += coefficient * offset(rows.mean, j);
      share_error += 2 * std::abs(coefficient);
    }
    for (size_t j = 0; j < d; ++j) residuals[j] -= share * column(i, j);
    const double fraction = std::abs(share * rows.mass - std::round(share * rows.mass));
    if (fraction > share_error * rows.mass || share < -share_error) return Balance::broken;
    farthest_from_whole = std::max(farthest_from_whole, fraction);
    has_other_sizes = has_other_sizes ||
                      std::abs(share * rows.mass - comparison.pass.clusters[clusters[i + 1]].rows.mass) > 0.5;
  }
  const double misfit = dot(residuals, residuals);
  if (!(misfit <= 4 * static_cast<double>(d))) return Balance::broken;
  std::set<size_t> columns;
  for (const Difference& difference : comparison.parameters.off) columns.insert(difference.column);
  const bool has_spare_equation = columns.size() > unknowns && comparison.parameters.gap > 100;
  const bool sizes_are_whole = std::pow(2 * farthest_from_whole, static_cast<double>(unknowns)) < 1e-3;
  // With the right sizes, the update may have drawn all the means towards one point.
  return has_other_sizes && (has_spare_equation || sizes_are_whole) ? Balance::kept : Balance::unclear;
}

// Whether the weights are right, and so precise that responsibilities which moved the means would have shown
// in them.
bool weights_vouch_for_responsibilities(const StepComparison& comparison) {
  if (comparison.parameters.is_off(Field::weights)) return false;
  const Prediction& right = comparison.prediction;
  const Float64Points& points = comparison.step.points;
  double shift = 0;  // of a mean, in standard deviations and times its weight
  for (size_t at = 0; at < right.model.means.size(); ++at) {
    const double error = std::abs(comparison.step.after.model.means[at] - right.model.means[at]);
    shift = std::max(shift, right.model.weights[at / points.d] * error / points.deviation[at % points.d]);
  }
  return shift > 30 * std::ranges::max(right.rounding.weights);
}

WrongHalf half_of_mixture(const StepComparison& comparison) {
  const ModelComparison& parameters = comparison.parameters;
  if (!parameters.is_off(Field::means)) {
    const double means_gap = parameters.field_gaps[static_cast<size_t>(Field::means)];
    // A slight error in the responsibilities can show in the covariances before it does in the means.
    const bool is_slight = parameters.gap < 20 * means_gap && parameters.gap < 5;
    if (is_slight || (means_gap > 0.2 && balance_of_variance(comparison) == Balance::kept)) return {};
    return {Half::update, "the means are right"};
  }
  const Balance balance = balance_of_means(comparison);
  if (balance == Balance::kept)
    return {Half::assignment, "they keep the data's mean, as a right update does"};
  if (comparison.step.after.model.k() == 1) return {Half::update, "one component takes every row"};
  if (weights_vouch_for_responsibilities(comparison)) return {Half::update, "the weights are right"};
  if (comparison.objective_off) return {Half::assignment, ""};
  // Responsibilities that do not add up to 1 would break the balance too, but also the sum of the weights.
  if (balance == Balance::broken && comparison.broken.empty())
    return {Half::update, "they do not keep the data's mean, as any right update would"};
  return {};
}

WrongHalf half_of_kmeans(const StepComparison& comparison) {
  const TraceRecord& record = comparison.step.after.record;
  if (!record.labels.empty()) return {Half::update, "the labels are right"};
  if (!record.sizes.empty()) return {Half::update, "the sizes are right"};
  if (comparison.objective_off) return {Half::assignment, ""};
  const Balance balance = balance_of_split(comparison);
  if (balance == Balance::kept) return {Half::assignment, "they fit a right update of other labels"};
  if (balance == Balance::broken) return {Half::update, "no grouping of the rows has these means"};
  if (comparison.objective_fits_assignment) return {Half::update, "the objective is right"};
  return {};
}

}  // namespace

WrongHalf wrong_half(const StepComparison& comparison) {
  const Transition& step = comparison.step;
  const TraceRecord& record = step.after.record;
  const bool is_off = comparison.parameters.match == Match::off;
  if (counts_agree(record, comparison.pass)) {
    if (is_off) return record.model.is_mixture() ? half_of_mixture(comparison) : half_of_kmeans(comparison);
    return {comparison.objective_off ? std::optional(Half::assignment) : std::nullopt, ""};
  }
  // Where the parameters follow from the right assignment, the labels or sizes are only recorded wrongly.
  if (comparison.pass.wrong.empty() && !record.labels.empty() && !record.model.is_mixture())
    return {Half::update, "the labels are right"};
  if (!is_off)
    return {std::nullopt, record.model.is_mixture() ? "the parameters are right" : "the means are right"};
  if (record.model.is_mixture() && !comparison.parameters.is_off(Field::means))
    return half_of_mixture(comparison);
  if (record.labels.empty()) {
    // Rows may be lost from the counts in either half.
    const bool adds_up = std::accumulate(record.sizes.begin(), record.sizes.end(), int64_t{0}) ==
                         static_cast<int64_t>(step.points.n);
    return {adds_up ? std::optional(Half::assignment) : std::nullopt, ""};
  }
  if (record.model.is_mixture()) return {Half::assignment, ""};
  const ReplayedPass trusting = replay(step.points, step.before, record.labels, {.trusts_labels = true});
  return {Half::assignment, update_fits(step, trusting.clusters, comparison.update)
                                ? "the update is right for those labels"
                                : ""};
}

}  // namespace kstep::check
