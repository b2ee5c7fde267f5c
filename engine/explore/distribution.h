// How one column is distributed in some rows, beside all fitted rows.
#pragma once

#include "engine/explore/profile.h"

namespace kstep {

// A histogram in the file's units or, for a categorical column, the commonest levels.
struct Distribution {
  std::string column;
  std::vector<std::string> levels;  // the last may stand for all the others
  std::vector<double> edges;        // of the bins, ascending. A bin includes its lower edge
  // Whether the bins widen as their edges rise, which suits a skewed column. The first may then hold only 0.
  bool logarithmic = false;

  // The share of each bin or level among the rows that have a value. `part` is empty if none has.
  std::vector<double> all;
  std::vector<double> part;
};

Distribution distribution_of(const ProfileColumn& column, const RowGroup& all, const RowGroup& part,
                             const Table& table);

}  // namespace kstep
