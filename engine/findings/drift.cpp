// The finding for a run that reached its limit: which clusters still drift, and how long they will take.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/base/text.h"
#include "engine/cluster/edits.h"
#include "engine/data/sorting.h"
#include "engine/findings/detectors.h"

namespace kstep::findings {
namespace {

// The Bhattacharyya distance between two Gaussians, whose weights do not count.
double bhattacharyya_distance(const Model& first, size_t a, const Model& second, size_t b) {
  Model average = only_clusters(first, std::array{a});
  for (size_t e = 0; e < average.covariances.size(); ++e)
    average.covariances[e] = (first.covariance(a)[e] + second.covariance(b)[e]) / 2;
  const Whitening whitening = whitening_of(average, 0);
  double mahalanobis = 0;
  for (size_t i = 0; i < first.d; ++i) {
    double y = 0;
    for (size_t j = first.diagonal ? i : 0; j <= i; ++j)
      y += whitening.matrix[first.diagonal ? j : i * first.d + j] * (first.mean(a)[j] - second.mean(b)[j]);
    mahalanobis += y * y;
  }
  const double own = (whitening_of(first, a).log_determinant + whitening_of(second, b).log_determinant) / 2;
  return mahalanobis / 8 + own - whitening.log_determinant;
}

// How much cluster c changed in the last update. For a component it is in proportion to its share of the
// divergence between the two mixtures, so a change of weight or shape counts as well as one of position.
double change_of(size_t c, const Step& last) {
  const Model& now = *last.model;
  const Model& before = *last.last_labelling;
  if (!now.is_mixture()) return squared_distance(now.mean(c), before.mean(c));
  return now.weights[c] * bhattacharyya_distance(now, c, before, c) +
         std::pow(std::sqrt(now.weights[c]) - std::sqrt(before.weights[c]), 2) / 2;
}

// The indices of the clusters that changed most in the last update, the fastest first.
std::vector<size_t> drifting_clusters(const Step& last) {
  constexpr size_t kMostNamed = 4;
  std::vector<double> changes(last.model->k());
  for_components(changes.size(), last.model->d, [&](size_t c) { changes[c] = change_of(c, last); });
  std::vector<size_t> order(changes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t c) { return changes[c]; });
  const double largest = changes[order[0]];
  std::erase_if(order, [&](size_t c) { return !(changes[c] > 0.2 * largest); });
  order.resize(std::min(order.size(), kMostNamed));
  return order;
}

std::string overlap_words(size_t c, const Model& model) {
  std::vector<double> distances(model.k(), INFINITY);
  for_components(model.k(), model.d, [&](size_t other) {
    if (other != c && model.weights[other] > 1e-9)
      distances[other] = bhattacharyya_distance(model, c, model, other);
  });
  const auto nearest = std::ranges::min_element(distances);
  const double overlap = std::exp(-*nearest);
  if (overlap < 0.05) return "";
  return fmt::format(" Component {} overlaps {} by {:.0f}%.", model.id(c),
                     model.id(static_cast<size_t>(nearest - distances.begin())), 100 * overlap);
}

// The factor by which some values, the latest first, have shrunk in each iteration, or 1 if they have not.
// A run crosses plateaus and then speeds up, so this is the median over a short, a middle and a long stretch.
double rate_of(const std::vector<double>& values) {
  std::vector<double> rates;
  for (const size_t span : {values.size() / 8, values.size() / 3, values.size() * 3 / 4}) {
    if (span >= 2 && values[0] < values[span])
      rates.push_back(std::pow(values[0] / values[span], 1 / static_cast<double>(span)));
  }
  std::ranges::sort(rates);
  return rates.empty() ? 1 : lower_median(rates);
}

struct Rates {
  double moves;    // of the means
  double changes;  // of the objective
};

// The objective's changes sink into rounding long before the means' moves do. Their rate is then taken to be
// the square of the moves' rate, as it is near an optimum.
Rates rates_of(const Outcome& outcome, const Dataset& data) {
  const Step& last = *outcome.last;
  std::vector<double> moves;
  std::vector<double> changes;
  double later = outcome.score();
  for (auto record = outcome.history.rbegin() + 1; record != outcome.history.rend() && record->shift;
       ++record) {
    if (record->phase == Phase::update) moves.push_back(*record->shift);
    if (record->phase == Phase::assign)
      changes.push_back(std::abs(std::exchange(later, *record->objective) - *record->objective));
  }
  const double of_moves = rate_of(moves);
  const bool is_resolved = std::abs(last.measures.score_change.value()) >
                           algorithm_of(last.stage).rounding_error(outcome.score(), data);
  const double of_changes = is_resolved ? rate_of(changes) : 1;
  return {of_moves, of_changes < 1 ? of_changes : of_moves * of_moves};
}

std::optional<double> iterations_to_meet(const StopRule& rule, const Step& last, Rates rates, double n) {
  const Measures& measures = last.measures;
  const double change = std::abs(measures.score_change.value());
  const auto to_shrink = [](double now, double goal, double rate) {
    return goal > 0 && rate < 1 ? std::optional(std::log(goal / now) / std::log(rate)) : std::nullopt;
  };
  switch (rule.kind) {
    case StopRule::Kind::shift: return to_shrink(measures.shift.value(), rule.threshold, rates.moves);
    case StopRule::Kind::likelihood: return to_shrink(change / n, rule.threshold, rates.changes);
    case StopRule::Kind::total_likelihood: return to_shrink(change, rule.threshold, rates.changes);
    case StopRule::Kind::inertia: return to_shrink(change / *measures.score, rule.threshold, rates.changes);
    case StopRule::Kind::labels:
      return to_shrink(static_cast<double>(measures.changed.value_or(1)), std::max(rule.threshold * n, 0.5),
                       rates.moves);
    default: return std::nullopt;
  }
}

// The iterations until the first stop rule would hold, rounded up to two digits.
std::optional<int> remaining_iterations(const Outcome& outcome, const Dataset& data) {
  constexpr double kMostEstimated = 100000;
  const Step& last = *outcome.last;
  const Rates rates = rates_of(outcome, data);
  double fewest = INFINITY;
  for (const StopRule& rule : last.settings->limits(last.stage).rules) {
    fewest = std::min(
        fewest, iterations_to_meet(rule, last, rates, static_cast<double>(data.n())).value_or(INFINITY));
  }
  if (!(fewest <= kMostEstimated)) return std::nullopt;
  const double grain = std::pow(10, std::max(0.0, std::floor(std::log10(std::max(fewest, 1.0))) - 1));
  return static_cast<int>(grain * std::ceil(std::max(fewest, 1.0) / grain));
}

}  // namespace

std::optional<Finding> slow_convergence(const Outcome& outcome, const Dataset& data) {
  const Step& last = *outcome.last;
  const std::vector<StopRule>& rules = last.settings->limits(last.stage).rules;
  const bool counts_only =
      std::ranges::count(rules, StopRule::Kind::never, &StopRule::kind) == std::ssize(rules);
  // Stored units are near the data's deviation, so a smaller move than this is rounding.
  constexpr double kLeastMove = 2e-7;
  if (last.converged() || counts_only || last.measures.shift.value_or(0) <= kLeastMove * data.unit())
    return std::nullopt;
  const std::vector<size_t> drifting = drifting_clusters(last);
  if (drifting.empty()) return std::nullopt;

  Finding finding{FindingKind::slow};
  for (const size_t c : drifting) finding.clusters.push_back(last.model->id(c));
  finding.message = fmt::format("{} still {} after {}.", named(finding.clusters, last),
                                drifting.size() == 1 ? "drifts" : "drift",
                                counted(static_cast<uint64_t>(last.updates), "iteration"));
  const std::string overlap = last.model->is_mixture() ? overlap_words(drifting[0], *last.model) : "";
  const std::optional<int> remaining = remaining_iterations(outcome, data);
  finding.message += overlap;
  finding.message +=
      remaining ? fmt::format(" At this rate, the stop rule needs about {} more.", grouped(*remaining))
                : " There is no telling yet how many more the stop rule needs.";
  const int more = std::max(2 * remaining.value_or(last.updates), 300);
  finding.remedy = fmt::format("Raise the limit, as with {}.",
                               mention(Setting::max_iter, std::to_string(last.updates + more)));
  if (!overlap.empty())
    finding.remedy += " Components that overlap much are hard to tell apart, and fewer may fit as well.";
  finding.actions = {{.title = "Keep going", .more_iterations = more}};
  return finding;
}

}  // namespace kstep::findings
