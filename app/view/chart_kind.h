// The charts that can stand beside the plot, or be exported alone.
#pragma once

#include <string>
#include <vector>

namespace kstep {

enum class ChartKind {
  objective,  // over the half-steps
  sweep,      // all the scores against k, of which the next three are one each
  inertia,
  silhouette,
  bic,
  bound,    // EM's lower bound and log-likelihood, along the line through the old parameters and the new
  profile,  // the heat map of clusters by columns
};

inline const std::vector<std::string> kChartNames = {"objective", "sweep", "inertia", "silhouette",
                                                     "bic",       "bound", "profile"};

inline bool runs_over_k(ChartKind kind) { return kind >= ChartKind::sweep && kind <= ChartKind::bic; }

}  // namespace kstep
