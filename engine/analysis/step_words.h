// The titles of steps, and why a stage ended, in plain words.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

// "cluster 2" or "component 2"
std::string name_of_cluster(size_t id, const Step& step);
// "EM iteration 3, M-step"
std::string step_title(const Step& step);

// What it means for a rule to hold: "the labels have settled".
std::string reason_for(const StopRule& rule);

// For a step that ends a stage: a sentence on why, and one on what going on would bring.
std::string stop_summary(const Step& step);
std::string advice_on_going_on(const Step& step);

}  // namespace kstep
