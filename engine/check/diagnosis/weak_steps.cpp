// The steps that passed but prove little, and the notes that say so.
#include "engine/check/diagnosis/weak_steps.h"

#include <fmt/format.h>

#include "engine/base/text.h"

namespace kstep::check {
namespace {

// Whether near-ties widen a mean's tolerance a hundredfold, and to over 1% of its column's standard
// deviation.
bool is_loosened_by_ties(const StepComparison& comparison) {
  const Transition& step = comparison.step;
  if (comparison.pass.near_ties == 0 || step.after.model.is_mixture()) return false;
  std::vector<ClusterSums> sure = comparison.pass.clusters;
  for (ClusterSums& cluster : sure) {
    cluster.ambiguous.mass = 0;
    std::ranges::fill(cluster.ambiguous.scatter, 0);
  }
  const std::vector<double> tight = predict(step, sure, comparison.update).rounding.means;
  for (size_t at = 0; at < tight.size(); ++at) {
    const double least = std::max(100 * tight[at], step.points.deviation[at % step.points.d] / 100);
    if (comparison.prediction.rounding.means[at] > least) return true;
  }
  return false;
}

// The decimals of the coarsest field that is rounded visibly. That is one with at most three decimals or four
// significant digits, in which some number differs from the right one by more than float32 would.
std::optional<int> coarse_decimals(const StepComparison& comparison) {
  const TracedState& after = comparison.step.after;
  const Model right = comparison.step.units.to_trace(comparison.prediction.model);
  std::optional<int> fewest;
  for (const auto& [field, digits] :
       {std::pair(&Model::means, after.digits.means), std::pair(&Model::weights, after.digits.weights),
        std::pair(&Model::covariances, after.digits.covariances)}) {
    const bool is_short = digits.significant <= 4 || (digits.significant <= 7 && digits.decimals <= 3);
    const auto is_equal = [](double a, double b) { return std::abs(a - b) <= 1e-6 * std::abs(b); };
    if (is_short && !std::ranges::equal(after.record.model.*field, right.*field, is_equal)) {
      fewest = std::min(fewest.value_or(digits.decimals), digits.decimals);
    }
  }
  return fewest;
}

std::string some_iterations(const std::vector<size_t>& iterations) {
  const size_t others = iterations.size() - 1;
  return fmt::format("iteration {}{}", iterations[0], others == 0 ? "" : " and " + counted(others, "other"));
}

}  // namespace

bool is_coarse(const StepComparison& comparison) { return coarse_decimals(comparison).has_value(); }

void WeakSteps::add_passed(size_t iteration, const StepComparison& comparison) {
  if (comparison.parameters.match != Match::exact && is_loosened_by_ties(comparison))
    tied_.push_back(iteration);
  const std::optional<int> decimals = coarse_decimals(comparison);
  if (!decimals) return;
  fewest_decimals_ = std::min(fewest_decimals_.value_or(*decimals), *decimals);
  const std::vector<double>& tolerances = comparison.prediction.rounding.means;
  for (size_t at = 0; at < tolerances.size(); ++at) {
    if (tolerances[at] == HUGE_VAL) continue;
    widest_tolerance_ = std::max(widest_tolerance_,
                                 tolerances[at] * comparison.step.units.step[at % comparison.step.points.d]);
  }
}

std::vector<std::string> WeakSteps::notes() const {
  std::vector<std::string> notes;
  const char* print_more = "Print nine digits or more, as with %.9g.";
  if (fewest_decimals_) {
    const bool are_whole = *fewest_decimals_ <= 0;
    notes.push_back(fmt::format(
        "the trace is printed with {}, so its agreement proves little: a mistake that moves a mean by up to "
        "{:.2g} could pass{}. {}",
        are_whole ? "no decimals" : "only " + counted(*fewest_decimals_, "decimal"), widest_tolerance_,
        are_whole ? ", and so could a program that rounds its means" : "", print_more));
  }
  if (!unchecked_.empty()) {
    notes.push_back(fmt::format(
        "{} could not be checked, because a covariance before it has too few decimals to be inverted. {}",
        some_iterations(unchecked_), print_more));
  }
  if (!tied_.empty()) {
    notes.push_back(some_iterations(tied_) +
                    " could hardly be checked, because near-ties widen the tolerance over a hundredfold. "
                    "Record labels, which settle them.");
  }
  return notes;
}

}  // namespace kstep::check
