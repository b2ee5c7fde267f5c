// Launching kernels, and what the lanes of a warp do together.
//
// Every kernel gives its work to warps or single threads, never to blocks, so the block size changes no
// result.
#pragma once

#include "engine/cuda/kernels.h"

namespace kstep::cuda {

constexpr uint32_t kLanes = 32;
constexpr uint32_t kAllLanes = 0xFFFFFFFF;
constexpr uint32_t kLanePoints = kBlockPoints / kLanes;  // lane l takes points l, l + 32, … of a block

__device__ inline size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline size_t warp_index() { return thread_index() / kLanes; }
__device__ inline uint32_t lane() { return threadIdx.x % kLanes; }

// Starts at least `threads` threads, in blocks of the stream's size or the largest that the kernel allows.
template <auto kernel, typename... Arguments>
void launch(const Stream& stream, const char* doing, size_t threads, Arguments... arguments) {
  static const int largest = [&] {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), doing);
    return attributes.maxThreadsPerBlock;
  }();
  if (threads == 0) return;
  const size_t block = std::min(stream.block_size(), largest);
  kernel<<<(threads + block - 1) / block, block, 0, stream.get()>>>(arguments...);
  check(cudaGetLastError(), doing);
}

// These leave their result in every lane, by the same tree each time.
template <typename T>
__device__ T warp_sum(T value) {
#pragma unroll
  for (uint32_t step = kLanes / 2; step > 0; step /= 2) value += __shfl_xor_sync(kAllLanes, value, step);
  return value;
}

template <typename T>
__device__ T warp_min(T value) {
#pragma unroll
  for (uint32_t step = kLanes / 2; step > 0; step /= 2) {
    const T other = __shfl_xor_sync(kAllLanes, value, step);
    value = other < value ? other : value;
  }
  return value;
}

// Lanes that share a cell add to it once.
template <typename Count>
__device__ void add_merged(Count* cells, uint32_t cell, bool counts) {
  const uint32_t peers = __match_any_sync(kAllLanes, cell);
  if (counts && lane() == __ffs(peers) - 1U) atomicAdd(cells + cell, static_cast<Count>(__popc(peers)));
}

// The rank to beat, as it stands.
__device__ inline uint64_t bar_of(const Places& places) {
  return static_cast<const volatile unsigned long long*>(places.ranks)[places.count - 1];
}

// Each place keeps the lower of two ranks and passes the higher on, so the places end up sorted whatever the
// order of arrival. Reading first spares nearly all of the atomics.
__device__ inline void offer(const Places& places, unsigned long long rank) {
  if (rank >= bar_of(places)) return;
  const volatile unsigned long long* standing = places.ranks;
  for (uint32_t place = 0; place < places.count && rank != kNoRank; ++place) {
    if (rank < standing[place]) rank = max(rank, atomicMin(places.ranks + place, rank));
  }
}

// Tests the k clusters, a lane to each, and has the whole warp visit those that pass, in ascending order.
template <typename Test, typename Visit>
__device__ void for_each_passing(uint32_t k, const Test& test, const Visit& visit) {
  for (uint32_t first = 0; first < k; first += kLanes) {
    uint32_t passed = __ballot_sync(kAllLanes, first + lane() < k && test(first + lane()));
    for (; passed != 0; passed &= passed - 1) visit(first + __ffs(passed) - 1);
  }
}

// The blocks of points that this warp adds into its row; none for a warp beyond the last row.
struct WarpRow {
  __device__ WarpRow(const Rows& rows, const PointsView& points, size_t row = warp_index())
      : values(rows.values + row * rows.size),
        begin(row * rows.blocks_each),
        end(begin + rows.blocks_each < points.blocks() ? begin + rows.blocks_each : points.blocks()) {}

  double* values;
  size_t begin;
  size_t end;
};

}  // namespace kstep::cuda
