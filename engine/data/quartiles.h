// The exact quartiles of many columns, in one walk over the table and without a copy of it.
#pragma once

#include <array>

#include "engine/data/survey.h"

namespace kstep {

// The lower quartile, the median and the upper quartile. Each is interpolated between its two neighbours, as
// NumPy's `percentile` does.
using Quartiles = std::array<double, 3>;

// Of the rows that are not `skipped`, which must be complete. `samples` has some of each column's values;
// the fairer they are, the less time and memory it takes.
std::vector<Quartiles> quartiles_of(const Table& table, std::span<const size_t> columns,
                                    const RowSet& skipped, std::vector<std::vector<double>> samples,
                                    Progress& progress);

}  // namespace kstep
