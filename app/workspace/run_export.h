// Exports the open run as it stands, as the folder that `kstep fit --run-out` writes.
#pragma once

#include "app/workspace/workspace.h"

namespace kstep {

// Takes the run up to the cursor and the selected rows, and returns what writes them, on any thread. Throws
// if there is no run, or the folder cannot be used.
std::function<void(Progress&)> prepare_run_export(const Workspace& workspace, const std::string& folder);

}  // namespace kstep
