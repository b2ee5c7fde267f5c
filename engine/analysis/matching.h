// Pairs the clusters of two fits so that they agree on as many rows as they can.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/base/progress.h"

namespace kstep {

struct Matching {
  // For each column of `counts`, the row that it is paired with. Empty where there are more columns than
  // rows.
  std::vector<std::optional<size_t>> partners;
  uint64_t agreeing = 0;  // the sum of the paired cells
};

// `counts` has `rows` rows, as Backend::cross returns it.
Matching best_matching(const std::vector<uint32_t>& counts, size_t rows, Progress& progress);

}  // namespace kstep
