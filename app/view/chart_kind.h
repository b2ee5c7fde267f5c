// The charts that can stand beside the plot, or be exported alone.
#pragma once

#include <string>
#include <vector>

namespace kstep {

// `objective` runs over the half-steps. The others run over k: `sweep` is all the scores, and each of the
// rest is one of them.
enum class ChartKind { objective, sweep, inertia, silhouette, bic };

inline const std::vector<std::string> kChartNames = {"objective", "sweep", "inertia", "silhouette", "bic"};

}  // namespace kstep
