// Launching kernels, and what the lanes of a warp do together.
//
// Every kernel gives its work to warps or single threads, and a block shares nothing but integer sums, so the
// block size changes no result.
#pragma once

#include "engine/backends/cuda/kernels.h"

namespace kstep::cuda {

constexpr uint32_t kLanes = 32;
constexpr uint32_t kAllLanes = 0xFFFFFFFF;
constexpr uint32_t kLanePoints = kBlockPoints / kLanes;  // lane l takes points l, l + 32, … of a block
// A block's static and dynamic shared memory together, on any card, without asking for more.
constexpr size_t kMostSharedBytes = size_t{48} << 10;

__device__ inline size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline size_t warp_index() { return thread_index() / kLanes; }
__device__ inline uint32_t lane() { return threadIdx.x % kLanes; }

__device__ inline uint32_t warp_in_block() { return threadIdx.x / kLanes; }
// How many of these lanes come before this one.
__device__ inline uint32_t rank_among(uint32_t lanes) { return __popc(lanes & ((1U << lane()) - 1)); }

// The stream's block size, or the largest that the kernel allows.
template <auto kernel>
int block_size_for(const Stream& stream) {
  static const int largest = [] {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
    return attributes.maxThreadsPerBlock;
  }();
  return std::min(stream.block_size(), largest);
}

// How many threads of a kernel the card runs at once.
template <auto kernel>
size_t resident_threads(const Stream& stream, size_t shared_bytes) {
  const int block = block_size_for<kernel>(stream);
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block, shared_bytes),
        "planning a pass");
  return size_t{multiprocessors()} * std::max(blocks, 1) * block;
}

// Starts at least `threads` threads. `doing` names the launch in an error and in a profile.
template <auto kernel, typename... Arguments>
void launch_sharing(const Stream& stream, const char* doing, size_t threads, size_t shared_bytes,
                    Arguments... arguments) {
  if (threads == 0) return;
  const ProfiledRange range(doing);
  const size_t block = block_size_for<kernel>(stream);
  kernel<<<(threads + block - 1) / block, block, shared_bytes, stream.get()>>>(arguments...);
  check(cudaGetLastError(), doing);
}

template <auto kernel, typename... Arguments>
void launch(const Stream& stream, const char* doing, size_t threads, Arguments... arguments) {
  launch_sharing<kernel>(stream, doing, threads, 0, arguments...);
}

// `from` is aligned to 16 bytes, here and in `stage`.
template <uint32_t kCount>
__device__ void load_quads(const float* from, float (&values)[kCount]) {
#pragma unroll
  for (uint32_t i = 0; i < kCount; i += 4) {
    const float4 quad = *reinterpret_cast<const float4*>(from + i);
    values[i] = quad.x, values[i + 1] = quad.y, values[i + 2] = quad.z, values[i + 3] = quad.w;
  }
}

// Has the warp copy floats into its own shared memory, from which all lanes can read one value fastest.
__device__ inline void stage(const float* from, uint32_t count, float* to) {
  __syncwarp();
#pragma unroll 4
  for (uint32_t i = lane(); i < count / 4; i += kLanes)
    reinterpret_cast<float4*>(to)[i] = __ldg(reinterpret_cast<const float4*>(from) + i);
  __syncwarp();
}

__device__ inline void prefetch(const float* line) { asm volatile("prefetch.global.L2 [%0];" ::"l"(line)); }

// Has the warp ask the L2 cache for `count` points of a block, a multiple of 32.
__device__ inline void prefetch_columns(const float* first, uint32_t count, uint32_t d) {
  const uint32_t lines = count / kLanes;
  for (uint32_t i = lane(); i < lines * d; i += kLanes)
    prefetch(first + i / lines * kBlockPoints + i % lines * kLanes);
}

// Sorts as a distance, which is not negative, and then as its cluster.
__device__ inline unsigned long long ranked(float distance, uint32_t c) {
  return static_cast<unsigned long long>(__float_as_uint(distance)) << 32 | c;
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

// Leaves the warp's total of values[i] in lane i, in far fewer shuffles than a tree for each would take: at
// every level, a lane passes on the half of its values that its partner keeps.
template <typename Sum, uint32_t kCount>
__device__ Sum scatter_sums(Sum (&values)[kCount]) {
#pragma unroll
  for (uint32_t level = 1; level <= 5; ++level) {
    const uint32_t half = kLanes >> level;
    if (half >= kCount) continue;
    const bool upper = (lane() & half) != 0;
#pragma unroll
    for (uint32_t i = 0; i < kCount / 2; ++i) {
      if (i >= half) continue;
      const Sum passed = __shfl_xor_sync(kAllLanes, upper ? values[i] : values[i + half], half);
      values[i] = (upper ? values[i + half] : values[i]) + passed;
    }
  }
#pragma unroll
  for (uint32_t step = kCount; step < kLanes; step *= 2)
    values[0] += __shfl_xor_sync(kAllLanes, values[0], step);
  return values[0];
}

// Lanes that share a cell add to it once.
template <typename Count>
__device__ void add_merged(Count* cells, uint32_t cell, bool counts, Count each = 1) {
  const uint32_t peers = __match_any_sync(kAllLanes, cell);
  if (counts && lane() == __ffs(peers) - 1U) atomicAdd(cells + cell, each * __popc(peers));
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

// The clusters that pass a test, which lanes make in rounds of 32.
template <bool kOneRound>
class Shortlist {
 public:
  template <typename Test>
  __device__ Shortlist(uint32_t k, const Test& test) {
#pragma unroll 1
    for (uint32_t round = 0; round * kLanes < k; ++round) {
      const bool passes = round * kLanes + lane() < k && test(round * kLanes + lane());
      const uint32_t passed = __ballot_sync(kAllLanes, passes);
      if (passed == 0) continue;
      size_ += __popc(passed);
      rounds_ |= Bits{1} << round;
      own_ |= Bits{passes} << round;
    }
  }

  __device__ uint32_t size() const { return size_; }

  // Has the whole warp visit them, in ascending order.
  template <typename Visit>
  __device__ void each(const Visit& visit) const {
    for (Bits left = rounds_; left != 0; left &= left - 1) {
      const uint32_t round = lowest(left);
      for (uint32_t passed = __ballot_sync(kAllLanes, (own_ >> round & 1) != 0); passed != 0;
           passed &= passed - 1)
        visit(round * kLanes + lowest(passed));
    }
  }

 private:
  using Bits = __uint128_t;

  static __device__ uint32_t lowest(uint32_t bits) { return __ffs(bits) - 1; }
  static __device__ uint32_t lowest(__uint128_t bits) {
    const auto low = static_cast<long long>(bits);
    return low != 0 ? __ffsll(low) - 1 : 63 + __ffsll(static_cast<long long>(bits >> 64));
  }

  Bits rounds_ = 0;  // in which any passed
  Bits own_ = 0;     // in which this lane's did
  uint32_t size_ = 0;
};

// For up to 32 clusters.
template <>
class Shortlist<true> {
 public:
  template <typename Test>
  __device__ Shortlist(uint32_t k, const Test& test)
      : passed_(__ballot_sync(kAllLanes, lane() < k && test(lane()))) {}

  __device__ uint32_t size() const { return __popc(passed_); }

  template <typename Visit>
  __device__ void each(const Visit& visit) const {
    for (uint32_t left = passed_; left != 0; left &= left - 1) visit(__ffs(left) - 1);
  }

 private:
  uint32_t passed_;
};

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
