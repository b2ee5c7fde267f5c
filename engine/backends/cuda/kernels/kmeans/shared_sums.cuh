// A thread block's part of the sums of a dense k-means pass.
//
// The sums are incremental. A point whose label changes is subtracted from its old cluster and added to its
// new one, and any other point costs nothing. Integer sums make that exact, however many iterations it goes
// on for.
#pragma once

#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {

// Adds to cluster c's sum of column j. Column d stands for its count, as if every point had a 1 there.
__device__ inline void add_to_global(const AtomicSums& sums, uint32_t c, uint32_t j, Fixed value) {
  j == sums.d ? sums.add_count(c, static_cast<long long>(value)) : sums.add_sum(c, j, value);
}

// Not inlined, since its 128-bit arithmetic is long, and is seldom needed.
static __device__ __noinline__ void move_in_global(const AtomicSums sums, uint32_t from, uint32_t to,
                                                   uint32_t j, float quanta) {
  add_to_global(sums, to, j, to_fixed(quanta));
  if (from != kUnlabelled) add_to_global(sums, from, j, -to_fixed(quanta));
}

// Keeps the sums of `width` columns in dynamic shared memory, where atomic adds are several times as fast,
// and adds them to the AtomicSums once at the end. With a width of 0, every value goes straight to those.
// Every thread of a thread block must construct one, and call `finish`.
//
// Only 32-bit atomic adds are native in shared memory, so each 64-bit cell is stored as two halves:
//
//   shared memory  | low halves of all cells | high halves of all cells |
//   cells          | cluster 0: its `width` columns | cluster 1 ...
class SharedSums {
 public:
  static constexpr uint32_t kMaxCells = 5120;  // 40 KB
  // A thread block takes at most kMaxPoints points, and that many values below kMaxCellQuanta fit a cell.
  // Larger values, from far outliers, go straight to global memory.
  static constexpr uint32_t kMaxPoints = 1 << 16;
  static constexpr float kMaxCellQuanta = 0x1p46F;
  static constexpr uint32_t kLoadsAtOnce = 8;  // of a point's values, so that their latencies overlap

  static size_t bytes_for(uint32_t k, uint32_t width) { return size_t{k} * width * 2 * sizeof(uint32_t); }

  __device__ SharedSums(const AtomicSums& sums, uint32_t first_column, uint32_t width)
      : global(sums.replica_for(blockIdx.x)),
        first_column_(first_column),
        width_(width),
        cells_(sums.k * width) {
    for (uint32_t i = threadIdx.x; i < 2 * cells_; i += blockDim.x) halves()[i] = 0;
    __syncthreads();
  }

  // Moves one value of column j from one cluster's sum to another's.
  __device__ void move_value(uint32_t from, uint32_t to, uint32_t j, float quanta) const {
    if (width_ != 0 && fabsf(quanta) < kMaxCellQuanta) {
      const long long value = llrintf(quanta);
      add_to_shared(to, j, value);
      if (from != kUnlabelled) add_to_shared(from, j, -value);
    } else if (j < global.d && fabsf(quanta) < global.largest_whole) {
      const long long value = llrintf(quanta);
      global.add(global.sum_at(to, j, 0), value);
      if (from != kUnlabelled) global.add(global.sum_at(from, j, 0), -value);
    } else {
      move_in_global(global, from, to, j, quanta);
    }
  }

  // Moves a point's values of the columns [begin, end), which do not include the count.
  __device__ void move_values(const DensePass& pass, uint32_t position, uint32_t from, uint32_t to,
                              uint32_t begin, uint32_t end) const {
    const float* point = pass.points.point(position);
#pragma unroll 1
    for (uint32_t first = begin; first < end; first += kLoadsAtOnce) {
      float quanta[kLoadsAtOnce];
#pragma unroll
      for (uint32_t i = 0; i < kLoadsAtOnce; ++i) {
        const uint32_t j = first + i;
        quanta[i] = j < end ? point[j * kBlockPoints] * pass.quanta_per_unit[j] : 0;
      }
#pragma unroll
      for (uint32_t i = 0; i < kLoadsAtOnce; ++i) {
        if (first + i < end) move_value(from, to, first + i, quanta[i]);
      }
    }
  }

  __device__ void finish() const {
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < cells_; i += blockDim.x) {
      const auto value = static_cast<long long>(uint64_t{halves()[cells_ + i]} << 32 | halves()[i]);
      const uint32_t j = first_column_ + i % width_;
      // A cell is written at most once for each point, so one add will do if the value is as small as a
      // point's.
      if (j < global.d && fabsf(static_cast<float>(value)) < global.largest_whole) {
        global.add(global.sum_at(i / width_, j, 0), value);
      } else {
        add_to_global(global, i / width_, j, value);
      }
    }
  }

  const AtomicSums global;  // the thread block's replica

 private:
  static __device__ uint32_t* halves() {
    extern __shared__ uint32_t shared_halves[];
    return shared_halves;
  }

  // The thread whose add makes the low half wrap around carries one into the high half.
  __device__ void add_to_shared(uint32_t c, uint32_t j, long long value) const {
    const uint32_t cell = c * width_ + j - first_column_;
    const auto low = static_cast<uint32_t>(value);
    const uint32_t carry = atomicAdd(halves() + cell, low) + low < low ? 1 : 0;
    const uint32_t high = static_cast<uint32_t>(value >> 32) + carry;
    if (high != 0) atomicAdd(halves() + cells_ + cell, high);
  }

  uint32_t first_column_;
  uint32_t width_;
  uint32_t cells_;
};

}  // namespace kstep::cuda
