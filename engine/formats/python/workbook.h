// The sheets of a workbook, for a dialog that offers the choice.
#pragma once

#include <string>
#include <vector>

#include "engine/base/progress.h"

namespace kstep::formats {

// Empty unless `path` is a regular file that holds a workbook. It throws what reading the file would.
std::vector<std::string> sheet_names(const std::string& path, Progress& progress);

}  // namespace kstep::formats
