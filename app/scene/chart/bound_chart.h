// The chart of EM's lower bound and log-likelihood along the line from the old parameters to the new.
#pragma once

#include "app/scene/chart/chart.h"
#include "engine/cluster/step.h"

namespace kstep {

struct BoundAlongLine;

// At a stage's first E-step the bound touches the log-likelihood at the old parameters. An M-step goes to the
// top of that bound, and opens the KL gap. The next E-step adds the bound that touches at the new parameters.
// `line` is null until it is known.
Chart bound_chart(const BoundAlongLine* line, const Step& shown, const Theme& theme);

}  // namespace kstep
