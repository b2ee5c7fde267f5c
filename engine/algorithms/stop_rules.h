// Which stop rules apply to a stage, and whether a stage ends at an assignment.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

// Gives each stage the rules that apply to it, in place of its default. Throws if a rule applies to none.
void use_stop_rules(Settings& settings, const std::vector<StopRule>& rules);

// Measures the sum of distances, if one of the stage's rules needs it. That takes a further pass.
void measure_for_stop_rules(Step& assignment, FitContext& fit_context);

// Sets the stop reason from the step's measures and settings.
void test_stop(Step& assignment, const Dataset& data);

}  // namespace kstep
