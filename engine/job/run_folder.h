// A whole run as a folder of files for other programs: its result, labels and half-steps. The Python package
// reads it, and docs/command-line.md describes it.
#pragma once

#include "engine/results/report.h"

namespace kstep {

// Throws unless the folder is empty, or can be made, so that nothing is replaced.
void require_run_folder(const std::string& folder);

// `steps` are those of the report's run, from its start. result.json is written last.
void write_run_folder(const std::string& folder, const FitReport& report, const std::vector<StepPtr>& steps,
                      const RowSet& selected_rows, FitContext& fit_context);

}  // namespace kstep
