// Another program's trace as a run, with what the check found.
#pragma once

#include "app/document/run.h"

namespace kstep {

// Each update is the trace's own, and each assignment is kstep's, from the trace's model. The run ends where
// the trace does, or before a record that cannot be drawn. The caller gives it its number and its plane.
Run traced_run(const std::string& path, const std::shared_ptr<const Job>& job, Progress& progress);

}  // namespace kstep
