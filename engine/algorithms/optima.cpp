// Groups the restarts of a fit by the optimum that they reached.
#include "engine/algorithms/optima.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/text.h"
#include "engine/cluster/start.h"

namespace kstep {

bool is_better(const RestartEnd& a, const RestartEnd& b, const Algorithm& algorithm) {
  if (a.collapsed != b.collapsed) return b.collapsed;
  return algorithm.gain(b.score, a.score) > kTieShare * std::abs(b.score);
}

std::vector<Optimum> optima_of(const std::vector<RestartEnd>& ends, const Algorithm& algorithm,
                               const Dataset& data) {
  constexpr double kSameOptimum = 1e-3;
  std::vector<size_t> order(ends.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](size_t i) { return std::pair(ends[i].collapsed, algorithm.gain(ends[i].score, 0)); });
  std::vector<Optimum> optima;
  for (const size_t i : order) {
    const auto reaches = [&](const RestartEnd& best) {
      return best.collapsed == ends[i].collapsed && algorithm.gain(ends[i].score, best.score) <=
                                                        kSameOptimum * algorithm.gain_unit(best.score, data);
    };
    if (optima.empty() || !reaches(optima.back().best)) optima.push_back({ends[i]});
    optima.back().restarts.push_back(i);
  }
  return optima;
}

std::string optima_summary(const std::vector<Optimum>& optima, const Algorithm& algorithm) {
  size_t all = 0;
  size_t collapsed = 0;
  for (const Optimum& optimum : optima) {
    all += optimum.restarts.size();
    collapsed += optimum.best.collapsed ? optimum.restarts.size() : 0;
  }
  const RestartEnd& best = optima[0].best;
  std::string text = optima.size() == 1
                         ? fmt::format("All {} restarts reached the same optimum", grouped(all))
                         : fmt::format("{} of {} restarts reached the best",
                                       grouped(optima[0].restarts.size()), grouped(all));
  if (optima.size() > 1 && optima[1].best.collapsed == best.collapsed)
    text +=
        fmt::format("; the next is {}{} worse", algorithm.difference_text(best.score, optima[1].best.score),
                    algorithm.maximizes() ? " nats" : "");
  if (collapsed == all) return text + ". All of them collapsed.";
  if (collapsed == 0) return text + ".";
  return text + fmt::format(". {} collapsed and {} passed over.", grouped(collapsed),
                            collapsed == 1 ? "was" : "were");
}

}  // namespace kstep
