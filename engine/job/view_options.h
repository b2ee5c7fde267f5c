// Turns the options about rows and columns into a fit view.
#pragma once

#include "engine/job/fit_options.h"

namespace kstep {

// The columns that the options choose. The truth is not among the default ones.
std::vector<size_t> chosen_columns(const FitOptions& options, const Table& table,
                                   std::vector<std::string>& notes);

// A transform for each of `columns`, or none at all. A later request for a column overrides an earlier one.
std::vector<TransformKind> chosen_transforms(const FitOptions& options, const Table& table,
                                             const std::vector<size_t>& columns,
                                             std::vector<std::string>& notes);

// The rows that fail a condition, or are left out by selection. Throws if that is all of them.
RowSet rows_left_out(const FitOptions& options, const Table& table, Progress& progress);

// All of the above, with the scale. It does not heed a saved model that the options start from.
FitView fit_view_for(const FitOptions& options, const Table& table, std::vector<std::string>& notes,
                     Progress& progress);

// Throws, naming the conditions or the selection, if they have left fewer than k rows to fit.
void require_rows_left(size_t k, uint64_t left, const FitOptions& options);

}  // namespace kstep
