// Searches the known mistakes for one that reproduces a step.
#pragma once

#include "engine/check/diagnosis/mistakes/mistake.h"

namespace kstep::check {

// For a record whose parameters, labels or sizes are off. Finds the mistake whose replay gives its numbers,
// and comes far closer to them than the right step does. Fitting a family's numbers costs most of the passes,
// so it is done only `with_fitting`.
std::optional<Diagnosis> diagnose(const StepContext& context, bool with_fitting);
// For a record in which only the objective is off. A mistake may show there first, as when the start has
// equal weights and the program ignores them.
std::optional<Diagnosis> diagnose_objective(const StepContext& context);
// Tries only the given mistakes.
std::optional<Diagnosis> diagnose_among(const StepContext& context, const std::vector<Mistake>& suspects);

// For a step that is within tolerance, finds a small mistake that fits too much better for it to be chance.
// Searching for a dropped tail costs several passes, so it is done only `with_tails`.
std::optional<Diagnosis> diagnose_within_tolerance(const StepContext& context, bool with_tails);

}  // namespace kstep::check
