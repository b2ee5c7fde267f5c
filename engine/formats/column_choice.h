// Finds a column by its name or number, and chooses the columns to fit.
#pragma once

#include "engine/formats/table.h"

namespace kstep {

// The name that kstep 0.1.0 gave a first column such as "# of rooms". Scripts and saved files may still use
// it.
std::string_view without_hash(std::string_view name);

// The position of a column given by name or by number. If there is none, the error lists all columns.
size_t find_column(const Table& table, const std::string& name);

// The columns to fit: those named, or else every column of numbers, less those excluded. Throws the fault of
// a chosen column, and adds to `notes` what the default choice leaves out and why.
std::vector<size_t> choose_columns(const Table& table, const std::vector<std::string>& names,
                                   std::vector<std::string>& notes,
                                   const std::vector<std::string>& excluded = {});

}  // namespace kstep
