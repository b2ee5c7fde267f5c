// Mistakes of EM that have a number to fit, such as the factor in the exponent.
#pragma once

#include "engine/check/diagnosis/mistakes/mistake_matcher.h"

namespace kstep::check {

// For wrong means, fits the powers of the weight and the determinant and the factor in the exponent. For
// wrong covariances alone, fits the power of the responsibilities. It takes some tens of passes over the
// rows.
std::optional<Diagnosis> diagnose_by_fitting(const StepContext& context, const MistakeMatcher& matcher);

}  // namespace kstep::check
