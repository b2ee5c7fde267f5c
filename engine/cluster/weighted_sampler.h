// Picks points by their gaps, the same ones in whatever order they are visited.
//
// Each point gets a rank and the lowest ranks win. In a draw, a point's finishing time is an exponential
// variate over its gap, so it comes first with a chance proportional to the gap: k-means++ without a running
// sum.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "engine/base/random.h"

namespace kstep {

constexpr uint64_t kNoRank = ~uint64_t{0};

struct WeightedSampler {
  bool is_draw = false;  // otherwise the widest gap wins, and the lowest point on a tie
  Random random{0};

  // The point is in the low half of its rank. kNoRank for a point with no gap, and may be for one that cannot
  // beat `bar`.
  KSTEP_HD uint64_t rank(float gap, uint32_t point, uint64_t bar) const {
    if (!(gap > 0)) return kNoRank;
    if (!is_draw) return uint64_t{~bits_of(gap)} << 32 | point;
    const double u = random.uniform(point);
    const auto bar_bits = static_cast<uint32_t>(bar >> 32);
    float bar_time = 0;  // NaN while there is no bar
    memcpy(&bar_time, &bar_bits, sizeof bar_time);
    if (u > (1.001 * bar_time + 1e-44) * gap) return kNoRank;  // -log(1 - u) is at least u
    return uint64_t{bits_of(static_cast<float>(-portable_log(1 - u) / gap))} << 32 | point;
  }

 private:
  KSTEP_HD static uint32_t bits_of(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }
};

// The best ranks so far, on the host.
class TopK {
 public:
  explicit TopK(size_t places) : ranks_(places, kNoRank) {}

  uint64_t bar() const { return ranks_.back(); }
  const std::vector<uint64_t>& ranks() const { return ranks_; }

  void offer(uint64_t rank) {
    if (rank >= bar()) return;
    ranks_.pop_back();
    ranks_.insert(std::lower_bound(ranks_.begin(), ranks_.end(), rank), rank);
  }

  std::vector<uint32_t> points() const {
    std::vector<uint32_t> points;
    for (const uint64_t rank : ranks_) {
      if (rank != kNoRank) points.push_back(static_cast<uint32_t>(rank));
    }
    return points;
  }

 private:
  std::vector<uint64_t> ranks_;
};

}  // namespace kstep
