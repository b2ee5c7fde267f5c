// Fits the numbers of a family of mistakes to a record, by the Gauss-Newton method.
#include "engine/check/diagnosis/mistakes/fitted_mistakes.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "engine/check/diagnosis/mistakes/families.h"
#include "engine/data/linalg.h"

namespace kstep::check {
namespace {

using Numbers = std::vector<double>;

constexpr int kMostIterations = 10;
constexpr double kDifferenceStep = 1e-4;
constexpr double kMostNumber = 50;

// A family of mistakes, which is right where all its numbers are 1.
struct Family {
  size_t size = 1;
  std::function<Mistake(const Numbers&)> member;
  std::vector<double> Model::*field = &Model::means;  // the parameters that it is fitted to
  // Whether it has so much freedom that it could mimic other mistakes, and so counts only with round numbers.
  bool must_be_round = false;
};

// The change in the numbers that would cancel most of `residuals`, if those were linear with these slopes.
std::optional<Numbers> gauss_newton_step(const std::vector<Numbers>& slopes, const Numbers& residuals) {
  const size_t size = slopes.size();
  Matrix normal(size * size);
  Numbers gradient;
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j < size; ++j) normal[i * size + j] = dot(slopes[i], slopes[j]);
    gradient.push_back(-dot(slopes[i], residuals));
  }
  // A little damping leaves a number at 1 if the record does not depend on it.
  const double damping = 1e-9 * std::ranges::max(normal);
  for (size_t i = 0; i < size; ++i) normal[i * size + i] += damping;
  const std::optional<Matrix> inverse = invert_positive(normal, size);
  if (!inverse) return std::nullopt;
  Numbers step(size);
  for (size_t at = 0; at < size * size; ++at) step[at / size] += (*inverse)[at] * gradient[at % size];
  return step;
}

// Empty unless the residuals come within tolerance. It gives up once a step gains little.
std::optional<Numbers> fit(const Family& family, const MistakeMatcher& matcher) {
  const auto residuals_at = [&](const Numbers& at) {
    return matcher.residuals(family.member(at), family.field);
  };
  Numbers numbers(family.size, 1);
  Numbers residuals = residuals_at(numbers);
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    std::vector<Numbers> slopes;
    for (size_t i = 0; i < family.size; ++i) {
      Numbers near = numbers;
      near[i] += kDifferenceStep;
      Numbers& slope = slopes.emplace_back(residuals_at(near));
      for (size_t at = 0; at < slope.size(); ++at) slope[at] = (slope[at] - residuals[at]) / kDifferenceStep;
    }
    const std::optional<Numbers> step = gauss_newton_step(slopes, residuals);
    if (!step) break;
    const double misfit = dot(residuals, residuals);
    for (const double fraction : {1.0, 0.4, 0.1}) {
      Numbers moved = numbers;
      for (size_t i = 0; i < family.size; ++i)
        moved[i] = std::clamp(moved[i] + fraction * (*step)[i], -kMostNumber, kMostNumber);
      Numbers at_moved = residuals_at(moved);
      if (!(dot(at_moved, at_moved) < misfit)) continue;
      numbers = std::move(moved);
      residuals = std::move(at_moved);
      break;
    }
    const double left = dot(residuals, residuals);
    if (left < 1e-6 || left > 0.9 * misfit) break;
  }
  if (!(dot(residuals, residuals) <= static_cast<double>(residuals.size()))) return std::nullopt;
  return numbers;
}

// Adds the member that fits, with its numbers rounded ever less, so that a round value is preferred.
void add_fitted(Candidates& candidates, const Family& family, const MistakeMatcher& matcher) {
  const std::optional<Numbers> numbers = fit(family, matcher);
  if (!numbers) return;
  Numbers last(family.size, 1);
  for (const double parts : {2.0, 20.0, 1e3, 1e6}) {
    if (family.must_be_round && parts > 2) break;
    Numbers rounded = *numbers;
    for (double& number : rounded) number = std::round(number * parts) / parts;
    if (rounded == last || rounded == Numbers(family.size, 1)) continue;
    candidates.push_back(family.member(rounded));
    candidates.back().is_fitted = true;
    last = rounded;
  }
}

// The usual mistakes in a density, two or three at a time.
Candidates combined_mistakes() {
  Candidates candidates;
  for (const double exponent : {1, 2}) {
    for (const double determinant : {1, 0, 2}) {
      for (const double weight : {1, 0}) {
        const int count = (exponent != 1 ? 1 : 0) + (determinant != 1 ? 1 : 0) + (weight != 1 ? 1 : 0);
        if (count > 1) candidates.push_back(density_with(weight, determinant, exponent));
      }
    }
  }
  return candidates;
}

// Tries the simplest explanations first. The powers of the weight and of the determinant each give a
// component's density a constant factor, of which only k - 1 matter. So it takes three components to put one
// fitted power to the test, and four for both.
std::optional<Diagnosis> fit_density(const StepContext& context, const MistakeMatcher& matcher) {
  const size_t k = context.right.clusters.size();
  Candidates candidates;
  const auto add = [&](size_t size, size_t least_k, const std::function<Mistake(const Numbers&)>& member) {
    add_fitted(candidates, {.size = size, .member = member, .must_be_round = k < least_k}, matcher);
  };
  const auto best = [&] {
    std::optional<Diagnosis> found = matcher.best_of(std::exchange(candidates, {}));
    return found && found->unexplained.empty() ? found : std::nullopt;
  };
  add(1, 2, [](const Numbers& at) { return density_with(1, 1, at[0]); });
  add(1, 3, [](const Numbers& at) { return density_with(at[0], 1, 1); });
  add(1, 3, [](const Numbers& at) { return density_with(1, at[0], 1); });
  add(1, 2, [](const Numbers& at) { return density_with(at[0], at[0], at[0]); });
  std::ranges::move(combined_mistakes(), std::back_inserter(candidates));
  if (std::optional<Diagnosis> found = best()) return found;
  add(3, 4, [](const Numbers& at) { return density_with(at[0], at[1], at[2]); });
  return best();
}

}  // namespace

std::optional<Diagnosis> diagnose_by_fitting(const StepContext& context, const MistakeMatcher& matcher) {
  if (matcher.right().is_off(Difference::Field::means)) return fit_density(context, matcher);
  const std::vector<double>& covariances = context.step.after.model.covariances;
  const std::set<double> distinct(covariances.begin(), covariances.end());
  if (!matcher.right().is_off(Difference::Field::covariances) || distinct.size() - distinct.count(0) < 3)
    return std::nullopt;
  Candidates candidates;
  for (const bool divides : {false, true}) {
    const auto member = [=](const Numbers& at) { return covariances_weighted_by(at[0], divides); };
    add_fitted(candidates, {1, member, &Model::covariances}, matcher);
  }
  return matcher.best_of(candidates);
}

}  // namespace kstep::check
