// A sample that is spread evenly over the rows, and is the same every time.
#pragma once

#include <algorithm>
#include <vector>

#include "engine/base/random.h"

namespace kstep {

// At most `most` of the numbers below n, ascending. It takes one from each of so many equal stretches, at a
// random place in it so that no period in the data is hit.
inline std::vector<uint32_t> even_sample(uint64_t n, uint64_t most) {
  const uint64_t count = std::min(n, most);
  std::vector<uint32_t> sample(count);
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t first = i * n / count;
    sample[i] = static_cast<uint32_t>(first + Random(0).below(i, (i + 1) * n / count - first));
  }
  return sample;
}

}  // namespace kstep
