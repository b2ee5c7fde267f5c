// Collects the numbers, clusters, columns and rows of a wrong step for the report.
#pragma once

#include "engine/check/diagnosis/step_comparison.h"

namespace kstep::check {

// Fills in all but the iteration and what the diagnosis says in words. `comparison` must have a fault.
Fault fault_details(const StepComparison& comparison);

}  // namespace kstep::check
