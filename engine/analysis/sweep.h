// Fits for a range of k, with the scores that help to choose one.
#pragma once

#include "engine/algorithms/fit.h"
#include "engine/algorithms/information_criteria.h"

namespace kstep {

struct KRange {
  size_t first = 2;
  size_t last = 12;
};

// "2..12", or one number.
KRange parse_k_range(std::string_view text);

struct SweepRun {
  size_t k = 0;
  int iterations = 0;
  bool converged = false;
  double inertia = 0;  // for a mixture, of the k-means that led to it
  std::optional<double> silhouette;
  std::optional<double> log_likelihood;  // this and `criteria` are for mixtures
  std::optional<InformationCriteria> criteria;
  bool collapsed = false;  // a component has collapsed, so the likelihood mostly reflects the regularisation
};

// Throws, before any work, unless `plan` can start from every k in the range.
void require_sweepable(const Plan& plan, KRange range, const Dataset& data);

// Runs `plan` with each k in turn, and hands over each result as soon as it is known.
void sweep(Plan plan, KRange range, FitContext& fit_context,
           const std::function<void(const SweepRun&)>& on_run);

// The lowest BIC for mixtures, or else the highest silhouette; the smallest k on a tie. Collapsed runs
// count only if there are no others.
std::optional<size_t> suggested_k(const std::vector<SweepRun>& runs);
const char* suggestion_rule(const std::vector<SweepRun>& runs);  // "lowest BIC"

}  // namespace kstep
