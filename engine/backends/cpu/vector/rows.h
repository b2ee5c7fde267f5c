// The inner loops of kmeans_bounded.cpp, which measure chosen points of a block against a group of centroids.
#pragma once

#include <hwy/aligned_allocator.h>

#include "engine/backends/cpu/vector/kernels.h"

namespace kstep::cpu {

constexpr uint32_t kMaxLanes = 16;

// The floats in a vector of the instruction set that is in use.
uint32_t lane_count();

// Floats that start on a cache line, and are not initialised.
using AlignedFloats = hwy::AlignedFreeUniquePtr<float[]>;

inline AlignedFloats aligned_floats(size_t count) {
  AlignedFloats floats = hwy::AllocateAligned<float>(count);
  if (!floats) throw std::bad_alloc();
  return floats;
}

// A copy of a block in which each point's coordinates are contiguous. It needs at least kMaxLanes columns.
struct BlockRows {
  explicit BlockRows(uint32_t columns) : d(columns) {}

  float* row(size_t point) const { return &values[point * stride]; }

  size_t d;
  // An odd number of cache lines, so that rows fall into different sets of the cache.
  size_t stride = ((d + kMaxLanes - 1) / kMaxLanes | 1) * kMaxLanes;
  AlignedFloats values = aligned_floats(kBlockPoints * stride);
};

void copy_to_rows(const float* block, BlockRows& rows);

// Takes `drift` from a block's lower bounds, and lowers `least` to them. The differences are rounded down,
// except for negative ones, which are lower bounds on a distance anyway.
void loosen(float* bounds, float drift, BlockFloats& least);

// Lists the points of a block whose value is at most their limit, and returns how many there are.
size_t list_at_most(const float* values, const float* limits, BlockLabels& listed);

// A point's two lowest squared distances within a group of centroids.
struct NearestTwo {
  float least;
  float second;
  uint32_t member;  // the first of the group's centroids to have the least
};

// Fills an element of `found` for each of `points`. Where `least` is above the point's entry in `limits`, the
// other fields are left as they were. With L = lane_count(), and infinite coordinates as padding, `group` is
//
//   | coordinate 0 of members 0 .. L - 1 | ... | coordinate d - 1 of them | the same for the next L | ...
void measure_group(const BlockRows& rows, std::span<const int32_t> points, std::span<const float> group,
                   const BlockFloats& limits, NearestTwo* found);

// The distance between two centroids. It is added up in no particular order.
float distance_between(const float* a, const float* b, uint32_t d);

}  // namespace kstep::cpu
