// Groups the restarts of a fit by the optimum that they reached.
#pragma once

#include "engine/algorithms/algorithm.h"

namespace kstep {

// How one restart ended.
struct RestartEnd {
  double score = 0;
  bool collapsed = false;

  static RestartEnd of(const Step& last) { return {*last.objective, last.collapsed_count() > 0}; }
};

// A collapsed mixture's likelihood says nothing of its fit, so any other run is better. Scores that differ by
// rounding alone tie.
bool is_better(const RestartEnd& a, const RestartEnd& b, const Algorithm& algorithm);

struct Optimum {
  RestartEnd best;
  std::vector<size_t> restarts;  // that reached it, the best first
};

// The best first. Restarts share an optimum if they are within 0.1% of its inertia, or 0.001 a row of its
// log-likelihood.
std::vector<Optimum> optima_of(const std::vector<RestartEnd>& ends, const Algorithm& algorithm,
                               const Dataset& data);

// "11 of 100 restarts reached the best; the next is 3.1% worse."
std::string optima_summary(const std::vector<Optimum>& optima, const Algorithm& algorithm);

}  // namespace kstep
