// The one layout of float32 points, on the host and on the device.
//
// Points lie in blocks of 256. Within a block each column is contiguous, so the lanes of a vector or of a
// warp read neighbouring floats. The last block is padded with copies of the last point. For d = 2:
//
//   |             block 0             |                 block 1                 |
//   | x0 x1 ... x255 | y0 y1 ... y255 | x256 x257 ... x511 | y256 y257 ... y511 | ...
//
// A point's *position* is its place in this array, and its *id* is its number in the dataset, which is not
// its row's id. They differ only where the points have been sorted into tiles.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/base/host_device.h"

namespace kstep {

constexpr uint32_t kBlockPoints = 256;

KSTEP_HD size_t blocks_for(uint64_t points) { return (points + kBlockPoints - 1) / kBlockPoints; }

// The index of a point's first coordinate. Its j-th is j * kBlockPoints further on.
KSTEP_HD size_t offset_of(uint64_t position, size_t d) {
  return position / kBlockPoints * kBlockPoints * d + position % kBlockPoints;
}

// Cuts `total` items into pieces of `size`, and returns the length of piece `index`. Only the last is
// shorter.
KSTEP_HD uint32_t piece_length(uint64_t total, uint64_t index, uint32_t size) {
  const uint64_t left = total - index * size;
  return left < size ? static_cast<uint32_t>(left) : size;
}

// Points in that layout. It does not own them, and is passed to kernels by value.
struct PointsView {
  const float* values = nullptr;
  const uint32_t* ids = nullptr;  // for each position; null if the points are in the dataset's order
  uint64_t n = 0;
  uint32_t d = 0;

  KSTEP_HD size_t blocks() const { return blocks_for(n); }
  KSTEP_HD const float* block(size_t index) const { return values + index * kBlockPoints * d; }
  // How many points of a block are real, and not padding.
  KSTEP_HD uint32_t count_in(size_t block_index) const { return piece_length(n, block_index, kBlockPoints); }
  KSTEP_HD const float* point(uint64_t position) const { return values + offset_of(position, d); }
  KSTEP_HD uint32_t id(uint64_t position) const {
    return ids != nullptr ? ids[position] : static_cast<uint32_t>(position);
  }
};

}  // namespace kstep
