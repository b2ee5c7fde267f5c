// Tells which half of an iteration is wrong, without knowing the mistake.
#pragma once

#include "engine/check/diagnosis/step_comparison.h"

namespace kstep::check {

struct WrongHalf {
  std::optional<Half> half;  // empty where the trace cannot tell
  std::string evidence;      // a clause such as "the labels are right"
};

WrongHalf wrong_half(const StepComparison& comparison);

}  // namespace kstep::check
