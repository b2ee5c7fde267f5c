// The known mistakes. Each function lists the candidates of one family for a step, with the likeliest first,
// and a MistakeMatcher replays them.
#pragma once

#include "engine/check/diagnosis/mistakes/mistake.h"

namespace kstep::check {

using Candidates = std::vector<Mistake>;

// common_mistakes.cpp: those of both algorithms.
Candidates stale_sums(const StepContext& context);
Candidates dropped_rows(const StepContext& context);
Candidates transposed_means(const StepContext& context);

// kmeans_mistakes.cpp
Candidates wrong_distances(const StepContext& context);
Candidates wrapped_labels(const StepContext& context);
Candidates one_cluster(const StepContext& context);
Candidates saturated_sums(const StepContext& context);
Candidates medians(const StepContext& context);

// integer_mistakes.cpp, also for k-means.
Candidates overflowing_distances(const StepContext& context);
// Tests whether the means are the right ones, made whole. Where the program may only print them so, the
// message says that, and where the next record shows that it does, the result is empty.
std::optional<Diagnosis> diagnose_integer_means(const StepContext& context);

// e_step_mistakes.cpp
Candidates wrong_densities(const StepContext& context);
Candidates wrong_responsibilities(const StepContext& context);
Candidates underflows(const StepContext& context);
Candidates wrong_constants(const StepContext& context);
// The mistake whose log density has its terms multiplied by these numbers.
Mistake density_with(double weight_power, double determinant_power, double exponent_factor);
// The mistake that adds `offset` to each row's log-likelihood.
Mistake constant_off_by(double offset);
// For a record that holds NaN, tests whether densities computed without log-sum-exp would explain it.
std::optional<Diagnosis> diagnose_underflow_to_nan(const StepContext& context);

// m_step_mistakes.cpp
Candidates wrong_weights(const StepContext& context);
Candidates wrong_divisors(const StepContext& context);
Candidates wrong_centres(const StepContext& context);
Candidates squared_responsibilities(const StepContext& context);
// The mistake that weights each covariance's rows by this power of their responsibilities.
Mistake covariances_weighted_by(double power, bool divides_by_powers);

}  // namespace kstep::check
