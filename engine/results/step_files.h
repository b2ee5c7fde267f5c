// Writes every half-step of a run.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

// `list_path` gets a line of JSON for each step. The models, which can be large, go to one flat .npy array at
// `parameters_path`, in the file's units, and each line says where in it its own are.
void write_steps(const std::string& list_path, const std::string& parameters_path,
                 const std::vector<StepPtr>& steps, const Dataset& data, Progress& progress);

}  // namespace kstep
