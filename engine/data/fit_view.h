// Which part of a point set is fitted, and in which units.
#pragma once

#include <string>
#include <vector>

#include "engine/data/point_set.h"

namespace kstep {

enum class ScaleKind { none, standard, minmax };
inline const std::vector<std::string> kScaleNames = {"none", "standard", "minmax"};

// scaled = (file - offset) / divisor. With the lists left empty, they are measured from the fitted rows.
struct Scale {
  ScaleKind kind = ScaleKind::none;
  std::vector<double> offsets;
  std::vector<double> divisors;

  bool operator==(const Scale&) const = default;
};

struct FitView {
  std::vector<size_t> columns;  // positions in the table
  Scale scale;
  RowIds left_out;  // these keep their ids, and get no label

  bool operator==(const FitView&) const = default;
};

}  // namespace kstep
