// Which part of a point set is fitted, and in which units.
#pragma once

#include <string>
#include <vector>

#include "engine/data/point_set.h"
#include "engine/data/transform.h"

namespace kstep {

enum class ScaleKind { none, standard, minmax, robust };
inline const std::vector<std::string> kScaleNames = {"none", "standard", "minmax", "robust"};

// scaled = (file - offset) / divisor. With the lists left empty, they are measured from the fitted rows.
struct Scale {
  ScaleKind kind = ScaleKind::none;
  std::vector<double> offsets;
  std::vector<double> divisors;

  bool operator==(const Scale&) const = default;
};

// A row's values are transformed first, then scaled, and then divided by the row's length.
struct FitView {
  std::vector<size_t> columns;  // positions in the table
  Scale scale;
  RowSet left_out;                        // these keep their ids, and get no label
  std::vector<TransformKind> transforms;  // one for each column, or empty if none is transformed
  bool unit_rows = false;

  TransformKind transform(size_t j) const { return transforms.empty() ? TransformKind::none : transforms[j]; }
  // Whether what is scaled and reported differs from what the table holds.
  bool changes_values() const { return !transforms.empty() || unit_rows; }

  bool operator==(const FitView&) const = default;
};

}  // namespace kstep
