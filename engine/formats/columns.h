// What every reader's columns share: limits, and names that are valid and unique.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "engine/formats/table.h"

namespace kstep::formats {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr size_t kMostColumns = 65536;
constexpr size_t kMostLevels = 4096;

// Throws an InputError if a table of this shape is beyond the limits.
void check_shape(uint64_t rows, uint64_t columns);

// Makes the names valid UTF-8, on one line, not empty, unique and short enough to show. A name that changes
// is kept as the column's `header_cell`.
void normalize_names(std::vector<Column>& columns);

// Gives each empty or text column that has no fault yet a fault which says that it holds no numbers.
void add_default_faults(std::vector<Column>& columns);

// The first few of a user's names, quoted, for a message.
std::string quoted_list(const std::vector<std::string>& names);

}  // namespace kstep::formats
