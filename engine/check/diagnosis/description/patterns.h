// Puts the differences between a record and the right step into plain words.
#pragma once

#include "engine/check/diagnosis/step_comparison.h"

namespace kstep::check {

struct Pattern {
  std::string clause;    // such as "every covariance is 2.0 times too large"
  bool is_rule = false;  // whether it says what the wrong numbers are, and not only where they are
  std::string remedy;    // if the pattern suggests one
};

// The pattern in the means, the weights or the covariances, some of which must be off. Empty if there is
// none.
std::optional<Pattern> pattern_in(Difference::Field field, const StepComparison& comparison);

// A clause on an objective that is off, in a record that is otherwise right.
std::string objective_pattern(const StepComparison& comparison);

}  // namespace kstep::check
