// What a user should know about the data before trusting a fit of it.
#pragma once

#include "engine/data/dataset.h"

namespace kstep {

// Whether a column has the range and the variance of 1, 2, 3, …, allowing for `skipped` rows that are absent.
bool counts_rows(double rows, double range, double variance, double skipped = 0);
std::string counter_warning(const std::string& column);
// The widest column, if it holds over 95% of the variance or a thousand times the median column's.
std::optional<size_t> dominant_column(const std::vector<double>& variances);
std::string dominance_warning(const std::string& column);

// Says which rows a dataset skips, and whether a column is an ID or decides its distances alone.
void add_data_notes(const Dataset& data, std::vector<std::string>& notes);

}  // namespace kstep
