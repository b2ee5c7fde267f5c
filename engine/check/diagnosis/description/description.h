// Narrows down a wrong step that no known mistake explains.
#pragma once

#include "engine/check/diagnosis/step_comparison.h"

namespace kstep::check {

struct Description {
  Diagnosis diagnosis;        // its cause is unknown
  bool is_explained = false;  // whether a hint or a rule accounts for the wrong numbers
};

// Says which half and which numbers are wrong, and in what way. `start` is the trace's first model.
// `was_searched` says that every known mistake has been tried on the step, and allows for more passes over
// the rows.
Description describe(const StepComparison& comparison, const Model& start, bool was_searched);

// For a record that holds a NaN or an infinity. `mistake` is the known one that fits the rest of it, if any
// does.
Diagnosis describe_not_finite(const StepComparison& comparison, const StepContext& context,
                              std::optional<Diagnosis> mistake);

}  // namespace kstep::check
