// Reasons for a wrong step that lie in how the trace was recorded, or in what data the program had.
#pragma once

#include "engine/check/diagnosis/step_comparison.h"

namespace kstep::check {

struct Hint {
  std::string clause;
  std::string remedy;
};

// A reason that accounts for the record. `start` is the trace's first model, in stored units. The hints that
// take many passes over the rows are tried only if `is_thorough`.
std::optional<Hint> find_hint(const StepComparison& comparison, const Model& start, bool is_thorough);

// Whether the means are as far off as those of a sample of the rows would be. A mistake may look the same.
std::optional<Hint> sampling_hint(const StepComparison& comparison);

}  // namespace kstep::check
