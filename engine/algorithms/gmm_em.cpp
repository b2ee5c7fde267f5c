// Expectation-maximisation for a mixture of Gaussians. The M-step's arithmetic is in mixture.cpp.
#include <algorithm>
#include <cmath>

#include "engine/algorithms/algorithm.h"
#include "engine/algorithms/mixture.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

class GmmEm final : public Algorithm {
 public:
  const AlgorithmTitles& titles() const override { return titles_; }
  AlgorithmKeys keys() const override { return {"log_likelihood", "expect", "maximize"}; }
  bool assigns_to_nearest() const override { return false; }

  bool maximizes() const override { return true; }
  double rounding_error(double objective, const Dataset& data) const override {
    return 2e-7 * std::max(static_cast<double>(data.n()), std::abs(objective));
  }
  double gain_unit(double, const Dataset& data) const override { return static_cast<double>(data.n()); }
  std::string difference_text(double objective, double other) const override {
    return rounded(std::abs(other - objective), 3);
  }
  bool can_stop_on(StopRule::Kind kind) const override {
    using enum StopRule::Kind;
    return kind == shift || kind == likelihood || kind == total_likelihood;
  }

  bool fits(const Model& model) const override { return model.is_mixture(); }
  Estimate conform(Model model, const Settings& settings, const Dataset& data) const override {
    return kstep::conform(model, settings.covariance, data);
  }
  // The moments of the hard clusters, which give each component its first weight and covariance.
  Sums initial_sums(const Step& previous, FitContext& fit_context) const override {
    return fit_context.backend.moments(*previous.model, is_diagonal(previous.settings->covariance),
                                       fit_context.progress);
  }

  Assignment assign(const Step& step, FitContext& fit_context) const override {
    const Dataset& data = fit_context.data;
    Assignment result{fit_context.backend.moments(*step.model, step.model->diagonal, fit_context.progress)};
    // A density in scaled units is that in stored units divided by unit^d.
    result.objective =
        result.sums.objective - static_cast<double>(data.n() * data.d()) * std::log(data.unit());
    if (fit_context.counts_em_changes) result.changed = changed_rows(step, fit_context);
    return result;
  }

  Estimate update(const Step& step, const Sums& sums, FitContext& fit_context) const override {
    return maximize(*step.model, sums, *step.settings, fit_context.data);
  }

  // The lower bound on the log-likelihood: it equals the log-likelihood at the E-step, and rises as Q does.
  double objective_after(const Step& assignment, const Model& updated, const Dataset&) const override {
    return *assignment.objective + expected_log_likelihood(updated, *assignment.sums) -
           expected_log_likelihood(*assignment.model, *assignment.sums);
  }

 private:
  AlgorithmTitles titles_{
      .name = "EM",
      .cluster = "component",
      .centre = "mean",
      .objective = "log-likelihood",
      .short_objective = "log-lik.",
      .assignment = "E-step",
      .assign_phase = "E-step",
      .update_phase = "M-step",
      .assign_summary = "Each point gets its responsibilities, and is grey if two are close.",
      .update_summary = "Each component is refitted to the points, weighted by responsibility.",
      .empty_meaning = "takes no responsibility for any row"};
};

}  // namespace

const Algorithm& gmm_em() {
  static const GmmEm algorithm;
  return algorithm;
}

}  // namespace kstep
