// Tables whose values are computed from another table's at each read. They take no memory, and have the same
// rows and column positions as their source, but no names. Each must be read for all of `view.columns` at
// once, in that order.
#pragma once

#include "engine/data/fit_view.h"

namespace kstep {

using TablePtr = std::shared_ptr<const Table>;

// Applies the view's transforms, if it has any. A value outside a transform's domain reads as missing.
TablePtr with_transforms(TablePtr source, const FitView& view);

// Applies `scale`, which has been measured, and then divides each row by its length. A row of zeros stays.
TablePtr with_unit_rows(TablePtr source, Scale scale);

struct ValueRange {
  double least;
  double most;
};

// A value that is outside its column's range reads as missing.
TablePtr within_ranges(TablePtr source, std::vector<ValueRange> ranges);

}  // namespace kstep
