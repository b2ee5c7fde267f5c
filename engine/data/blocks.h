// The one layout of float32 points, on the host and on the device.
//
// Points lie in blocks of 256. Within a block each column is contiguous, so vector lanes and warps read
// neighbours. The last block is padded with copies of the last point.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/base/host_device.h"

namespace kstep {

constexpr uint32_t kBlockPoints = 256;

KSTEP_HD size_t blocks_for(uint64_t points) { return (points + kBlockPoints - 1) / kBlockPoints; }

// Where a point's first coordinate lies; each further one lies kBlockPoints later.
KSTEP_HD size_t offset_of(uint64_t position, size_t d) {
  return position / kBlockPoints * kBlockPoints * d + position % kBlockPoints;
}

// How many of `total` items fall into piece `index`, when pieces hold `size` each.
KSTEP_HD uint32_t piece_length(uint64_t total, uint64_t index, uint32_t size) {
  const uint64_t left = total - index * size;
  return left < size ? static_cast<uint32_t>(left) : size;
}

struct PointsView {
  const float* values = nullptr;
  const uint32_t* ids = nullptr;  // the dataset's index of the point at each position; null if not reordered
  uint64_t n = 0;
  uint32_t d = 0;

  KSTEP_HD size_t blocks() const { return blocks_for(n); }
  KSTEP_HD const float* block(size_t index) const { return values + index * kBlockPoints * d; }
  KSTEP_HD uint32_t count_in(size_t block_index) const { return piece_length(n, block_index, kBlockPoints); }
  KSTEP_HD const float* point(uint64_t position) const { return values + offset_of(position, d); }
  KSTEP_HD uint32_t id(uint64_t position) const {
    return ids != nullptr ? ids[position] : static_cast<uint32_t>(position);
  }
};

}  // namespace kstep
