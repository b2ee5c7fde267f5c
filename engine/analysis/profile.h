// Which columns set a cluster apart.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

struct ColumnContrast {
  size_t column = 0;   // among the dataset's
  double mean = 0;     // of the cluster's rows, in the file's units
  double overall = 0;  // of all rows
  double score = 0;    // how many of the column's standard deviations `mean` lies above `overall`
};

// One for each column, the most telling first.
std::vector<ColumnContrast> contrasts_of(const Sums& sums, size_t cluster, const Dataset& data);

}  // namespace kstep
