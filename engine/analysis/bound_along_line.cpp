// EM's log-likelihood and lower bounds along the line through the parameters before and after an M-step.
#include "engine/analysis/bound_along_line.h"

#include <algorithm>
#include <cmath>

#include "engine/algorithms/stepping.h"

namespace kstep {
namespace {

constexpr double kFirstT = -0.75;
constexpr double kLastT = 2.25;
constexpr double kLeastGainInRoundings = 50;  // or else rounding errors would show in the curves
constexpr uint64_t kMostOperationsOfFinePass = 20000000;

std::vector<double> interpolated(std::vector<double> from, const std::vector<double>& to, double t) {
  for (size_t i = 0; i < from.size(); ++i) from[i] = std::lerp(from[i], to[i], t);
  return from;
}

// Null where the line has left the mixtures, because a weight is negative or a covariance is not positive
// definite.
ModelPtr mixture_at(double t, const Model& old, const Model& updated) {
  Model model = updated;
  model.weights = interpolated(old.weights, updated.weights, t);
  model.means = interpolated(old.means, updated.means, t);
  model.covariances = interpolated(old.covariances, updated.covariances, t);
  for (size_t c = 0; c < model.k(); ++c) {
    const bool is_definite = model.diagonal ? std::ranges::min(model.covariance(c)) > 0
                                            : cholesky(model.covariance(c), model.d).has_value();
    if (model.weights[c] < 0 || !is_definite) return nullptr;
  }
  return std::make_shared<const Model>(std::move(model));
}

// The E-step that some parameters would get.
Step e_step_at(const ModelPtr& model, FitContext& fit_context) {
  Step step{.model = model};
  Assignment assignment = gmm_em().assign(step, fit_context);
  step.objective = assignment.objective;
  step.sums = std::make_shared<const Sums>(std::move(assignment.sums));
  return step;
}

}  // namespace

const BoundAlongLine::Sample& BoundAlongLine::at(double t) const {
  return *std::ranges::find(samples, t, &Sample::t);
}

BoundAlongLine bound_along_line(const Step& step, FitContext& fit_context) {
  const Dataset& data = fit_context.data;
  const Algorithm& em = gmm_em();
  fit_context.progress.begin("Measuring the likelihood along the M-step");
  BoundAlongLine line{step.is_assignment()
                          ? std::make_shared<const Model>(estimate_after(step, fit_context).model)
                          : step.model};
  const Step before = e_step_at(step.labelling, fit_context);
  const double gain = em.objective_after(before, *line.updated, data) - before.objective.value();
  if (std::abs(gain) < kLeastGainInRoundings * em.rounding_error(before.objective.value(), data)) return line;

  const Step after = e_step_at(line.updated, fit_context);
  const bool is_small =
      data.n() * step.model->k() * step.model->covariance_size() <= kMostOperationsOfFinePass;
  // A power of two, so that the samples fall on 0 and 1 exactly.
  const double spacing = is_small ? 1.0 / 32 : 1.0 / 8;
  for (double t = kFirstT; t <= kLastT; t += spacing) {
    fit_context.progress.check();
    const ModelPtr model = t == 0   ? before.model
                           : t == 1 ? after.model
                                    : mixture_at(t, *before.model, *after.model);
    if (!model) continue;
    line.samples.push_back({.t = t,
                            .log_likelihood = e_step_at(model, fit_context).objective.value(),
                            .bound = em.objective_after(before, *model, data),
                            .next_bound = em.objective_after(after, *model, data)});
  }
  return line;
}

}  // namespace kstep
