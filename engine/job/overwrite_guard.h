// Keeps an output from replacing a file that the work was read from.
#pragma once

#include "engine/job/fit_options.h"

namespace kstep {

struct InputFile {
  std::string path;
  std::string role;  // for messages: "data", "start", "trace", "open workspace"
};

using InputFiles = std::vector<InputFile>;

// The data, which may be the file behind standard input, and the start if that is a file.
InputFiles input_files_of(const FitOptions& options);

// Throws if `path` leads to one of `inputs`, by any name or link.
void require_not_an_input(const std::string& path, const InputFiles& inputs);

// Throws if `path` leads to one of `inputs`, or if it cannot be written.
void require_safe_output(const std::string& path, const InputFiles& inputs);

// Throws if two of `paths` are equal, or if one output would replace the other, whether or not the file
// exists yet. Empty paths are ignored.
void require_distinct_outputs(const std::vector<std::string>& paths);

}  // namespace kstep
