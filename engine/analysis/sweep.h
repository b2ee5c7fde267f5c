// Fits for a range of k, and for several kinds of covariance, with the scores that help to choose among them.
#pragma once

#include <span>

#include "engine/algorithms/fit.h"
#include "engine/algorithms/information_criteria.h"

namespace kstep {

struct KRange {
  size_t first = 2;
  size_t last = 12;
};

// "2..12", or one number.
KRange parse_k_range(std::string_view text);

struct SweepScope {
  KRange range;
  bool all_covariances = false;  // each k is fitted as a mixture of each kind, whatever model the plan has
};

struct SweepRun {
  size_t k = 0;
  int iterations = 0;
  bool converged = false;
  double inertia = 0;  // for a mixture, of the k-means that led to it
  std::optional<double> silhouette;
  std::optional<CovarianceKind> covariance;  // this and the next two are for mixtures
  std::optional<double> log_likelihood;
  std::optional<InformationCriteria> criteria;
  bool collapsed = false;  // a component has collapsed, so the likelihood mostly reflects the regularisation
};

// Throws, before any work, unless `plan` can start from every k in the range.
void require_sweepable(const Plan& plan, const SweepScope& scope, const Dataset& data);

// Runs `plan` with each k in turn, and hands over each result as soon as it is known.
void sweep(Plan plan, const SweepScope& scope, FitContext& fit_context,
           const std::function<void(const SweepRun&, const Outcome&)>& on_run);

// The run with the lowest BIC for mixtures, or else the highest silhouette; the earliest on a tie. Collapsed
// runs count only if there are no others. Null if no run has a score.
const SweepRun* suggested_run(std::span<const SweepRun> runs);
// The same among the runs with this k, or else the first of them. Null if there are none.
const SweepRun* best_run_with(size_t k, std::span<const SweepRun> runs);
const char* suggestion_rule(std::span<const SweepRun> runs);  // "lowest BIC"
bool has_several_covariances(std::span<const SweepRun> runs);

}  // namespace kstep
