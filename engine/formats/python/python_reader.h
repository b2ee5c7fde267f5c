// Runs the file readers of the Python package, which are in app/python/kstep/_readers.py.
#pragma once

#include <string>
#include <vector>

#include "engine/formats/input.h"

namespace kstep::formats {

struct PythonRequest {
  std::string what;                    // for messages: "a Parquet file"
  std::vector<std::string> arguments;  // the reader's name, and then its own
};

// Gives the reader the whole of `input`, which was opened from `location`, and returns what it wrote. Throws
// an InputError if the file is damaged, a MachineError if no interpreter has the reader's library, and
// Cancelled, after ending the interpreter, when `progress` is cancelled.
FileContents run_python_reader(const PythonRequest& request, Input& input, const std::string& location,
                               Progress& progress);

}  // namespace kstep::formats
