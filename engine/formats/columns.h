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

// Throws an InputError if a table of this shape is past the limits.
void check_shape(uint64_t rows, uint64_t columns);

// Makes the names valid UTF-8, on one line, not empty and unique. Doing it twice changes nothing.
void settle_names(std::vector<Column>& columns);

// Gives each column that is empty or text, and has no fault yet, the one that says so.
void explain_kinds(std::vector<Column>& columns);

// The first few of a user's names, quoted, for a message.
std::string listed(const std::vector<std::string>& names);

}  // namespace kstep::formats
