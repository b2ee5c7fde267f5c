// Picks points by weight, with the same result in whatever order the points are visited.
//
// Each point gets a key, and the points with the lowest keys are picked. For a random draw, the key is an
// exponential variate divided by the weight, so a point has the lowest key with a probability proportional to
// its weight (Efraimidis and Spirakis, 2006). That gives k-means++ without a prefix sum.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "engine/base/random.h"

namespace kstep {

// Higher than any real key.
constexpr uint64_t kNoKey = ~uint64_t{0};

// A key sorts by a float and then by the point's number. Floats that are not negative sort as their bits do.
//
//   63                32 31                 0
//   | bits of the float | the point's number |
KSTEP_HD uint64_t make_key(uint32_t float_bits, uint32_t point) { return uint64_t{float_bits} << 32 | point; }
KSTEP_HD uint32_t point_of_key(uint64_t key) { return static_cast<uint32_t>(key); }

KSTEP_HD uint32_t bits_of(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

struct WeightedSampler {
  bool is_draw = false;  // if not, the largest weight is picked, and on a tie the lowest point
  Random random{0};

  // Returns kNoKey for a weight of zero. To save a logarithm, it may also do so if the key could not be below
  // `cutoff`.
  KSTEP_HD uint64_t key(float weight, uint32_t point, uint64_t cutoff) const {
    if (!(weight > 0)) return kNoKey;
    if (!is_draw) return make_key(~bits_of(weight), point);
    const double u = random.uniform(point);
    const auto cutoff_bits = static_cast<uint32_t>(cutoff >> 32);
    float cutoff_value = 0;  // NaN if the cutoff is kNoKey, and then the test below is false
    memcpy(&cutoff_value, &cutoff_bits, sizeof cutoff_value);
    if (u > (1.001 * cutoff_value + 1e-44) * weight) return kNoKey;  // -log(1 - u) is at least u
    return make_key(bits_of(static_cast<float>(-portable_log(1 - u) / weight)), point);
  }
};

// Keeps the lowest keys that it is offered, in ascending order. cuda::DeviceTopK does the same on the GPU.
class TopK {
 public:
  explicit TopK(size_t count) : keys_(count, kNoKey) {}

  // Only a key below this is kept.
  uint64_t cutoff() const { return keys_.back(); }

  void offer(uint64_t key) {
    if (key >= cutoff()) return;
    keys_.pop_back();
    keys_.insert(std::lower_bound(keys_.begin(), keys_.end(), key), key);
  }

  void merge(const TopK& other) {
    for (const uint64_t key : other.keys_) offer(key);
  }

  std::vector<uint32_t> points() const {
    std::vector<uint32_t> points;
    for (const uint64_t key : keys_) {
      if (key != kNoKey) points.push_back(point_of_key(key));
    }
    return points;
  }

 private:
  std::vector<uint64_t> keys_;
};

}  // namespace kstep
