// Why a repair move helps, in plain words. Each function takes the step that makes the move.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

// Before the move: "Centroids 7 and 46 share one group, while 9 and 20 cover three. Moving 7 there lowers the
// inertia by 6.0%."
std::string repair_proposal(const Step& move);
// After it: "Centroids 7 and 46 shared one group, while 9 and 20 covered three. This lowers the inertia
// by 6.0%."
std::string repair_reason(const Step& move);

}  // namespace kstep
