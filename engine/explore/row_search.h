// Finds the rows that hold a text, or that meet a condition.
#pragma once

#include "engine/data/condition.h"
#include "engine/explore/row_list.h"

namespace kstep {

// The listed rows that meet the condition, if `text` is one, or else those with a cell that contains the
// text, without regard to the case of A to Z. They are in the file's order.
RowList rows_found(const RowList& list, const std::string& text, const Table& table, Progress& progress);

}  // namespace kstep
