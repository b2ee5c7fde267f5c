// Leads from one step to the next, for any algorithm.
#pragma once

#include "engine/algorithms/algorithm.h"

namespace kstep {

// The run begins in the first stage whose algorithm fits `start`, so a model with covariances starts EM
// directly.
StepPtr first_step(const Dataset& data, std::shared_ptr<const Settings> settings, Model start);

// What the update after `assignment` gives. Frozen means stay where they are.
Estimate estimate_after(const Step& assignment, FitContext& fit_context);

// `step` must not be the last.
StepPtr next_step(const Step& step, FitContext& fit_context);

// The step in which another program, and not the algorithm, has updated the model after `assignment`.
StepPtr imposed_step(const Step& assignment, Model model, const Dataset& data);

// The step in which the user replaces the model of `step` with `model`. An assignment comes next, at which
// no stop rule can hold. If no assignment has been made yet, the result is another start.
StepPtr edited_step(const Step& step, Model model, std::shared_ptr<const Settings> settings, std::string edit,
                    const Dataset& data);

// A copy of a step that ended its stage, for a run in which an edit follows it and the stage goes on.
StepPtr step_without_stop(const Step& step);

// A copy of `step` under other settings, which must leave its model valid. Its stop rules are tested again.
StepPtr step_with_settings(const Step& step, std::shared_ptr<const Settings> settings, std::string edit,
                           const Dataset& data);

}  // namespace kstep
