// The float64 back end: the plain statement of the maths, against which the tuned ones are tested.
#pragma once

#include "engine/cluster/backend.h"
#include "engine/data/dataset.h"

namespace kstep {

// Reads the points from the table again, in double. One thread, no pruning, no tricks.
BackendFactory reference_backends(const Dataset& data, Progress& progress);

}  // namespace kstep
