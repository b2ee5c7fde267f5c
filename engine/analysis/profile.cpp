// Which columns set a cluster apart.
#include "engine/analysis/profile.h"

#include <algorithm>
#include <cmath>

namespace kstep {

std::vector<ColumnContrast> contrasts_of(const Sums& sums, size_t cluster, const Dataset& data) {
  std::vector<ColumnContrast> traits;
  for (size_t j = 0; j < data.d(); ++j) {
    const Feature& feature = data.features()[j];
    const double mean = sums.means[cluster * data.d() + j];
    const double score = feature.variance > 0 ? (mean - feature.mean) / std::sqrt(feature.variance) : 0;
    traits.push_back({j, feature.to_file(mean), feature.to_file(feature.mean), score});
  }
  std::ranges::stable_sort(traits, std::greater(),
                           [](const ColumnContrast& trait) { return std::abs(trait.score); });
  return traits;
}

}  // namespace kstep
