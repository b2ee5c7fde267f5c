// Reads rows that need not be neighbours.
#pragma once

#include "engine/formats/table.h"

namespace kstep {

// In both, entry c * rows.size() + i is rows[i] of columns[c]. They are quickest where the rows ascend.
std::vector<double> values_at(const Table& table, std::span<const size_t> columns,
                              std::span<const uint32_t> rows);
std::vector<std::string> texts_at(const Table& table, std::span<const size_t> columns,
                                  std::span<const uint32_t> rows);

}  // namespace kstep
