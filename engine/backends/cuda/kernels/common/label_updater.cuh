// Updates the label cache and the sums of a dense k-means pass.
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

// Every thread of a thread block must construct one, and call `finish`.
//
// If they fit, the thread block's sums are kept in shared memory, and added to the AtomicSums once at the
// end. Only 32-bit atomic adds are native there, so each 64-bit cell is stored as two halves:
//
//   shared memory  | low halves of all cells | high halves of all cells |
//   cells          | cluster 0: column 0 ... column d - 1, count | cluster 1 ...
class LabelUpdater {
 public:
  // A thread block takes at most kMaxPoints points, and that many values below kMaxCellQuanta fit a cell.
  // Larger values, from far outliers, go straight to global memory.
  static constexpr uint32_t kMaxWarps = 8;
  static constexpr uint32_t kMaxPoints = 1 << 16;
  static constexpr float kMaxCellQuanta = 0x1p46F;

  // The number of cells in shared memory: 0 if they would not fit.
  static __host__ __device__ uint32_t cells_for(const AtomicSums& sums) {
    constexpr uint32_t kMaxCells = 5120;  // 40 KB
    return sums.k * (sums.d + 1) <= kMaxCells ? sums.k * (sums.d + 1) : 0;
  }

  __device__ explicit LabelUpdater(const DensePass& pass)
      : pass_(pass), sums_(pass.sums.replica_for(blockIdx.x)), cells_(cells_for(pass.sums)) {
    for (uint32_t i = threadIdx.x; i < 2 * cells_; i += blockDim.x) halves()[i] = 0;
    __syncthreads();
  }

  // Called by the whole warp, with one point for each lane. A point keeps its label if `from` equals `to`.
  __device__ void relabel(uint32_t position, uint32_t from, uint32_t to) {
    const uint32_t changed_lanes = __ballot_sync(kAllLanes, from != to);
    if (changed_lanes == 0) return;
    changed_ += __popc(changed_lanes);
    const uint32_t d = sums_.d;
    if (from != to) {
      pass_.labels[position] = static_cast<uint16_t>(to);
      move_value(from, to, d, 1);  // the count
    }
    // If many points changed, each lane goes through the d columns of its own. In global memory that would
    // scatter the atomic adds, where those of neighbouring columns coalesce.
    const bool coalesces = cells_ == 0 && d >= kLanes;
    if (!coalesces && __popc(changed_lanes) * ((d + kLanes - 1) / kLanes) >= d / 2) {
      const float* point = pass_.points.point(position);
#pragma unroll 1
      for (uint32_t j = 0; j < d && from != to; ++j)
        move_value(from, to, j, point[j * kBlockPoints] * pass_.quanta_per_unit[j]);
      return;
    }
    // If few did, that would leave most lanes idle. So the warp takes those points one after another, with a
    // lane for each column. It loads the next point's value before it adds this one's, to hide the latency.
    for (uint32_t first = 0; first < d; first += kLanes) {
      const uint32_t j = min(first + lane(), d - 1);
      const float quanta_per_unit = pass_.quanta_per_unit[j];
      const auto value_of_first = [&](uint32_t lanes) {
        return pass_.points.point(__shfl_sync(kAllLanes, position, lowest_bit(lanes)))[j * kBlockPoints];
      };
      float next = value_of_first(changed_lanes);
      for (uint32_t left = changed_lanes; left != 0;) {
        const uint32_t from_to = __shfl_sync(kAllLanes, from << 16 | to, lowest_bit(left));
        const float value = next;
        left &= left - 1;
        if (left != 0) next = value_of_first(left);
        if (first + lane() < d) move_value(from_to >> 16, from_to & 0xFFFF, j, value * quanta_per_unit);
      }
    }
  }

  // Adds the thread block's sums to global memory.
  __device__ void finish() const {
    if (lane() == 0) sums_.add_changed(changed_);
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < cells_; i += blockDim.x) {
      const auto value = static_cast<long long>(uint64_t{halves()[cells_ + i]} << 32 | halves()[i]);
      add_to_global(sums_, i / (sums_.d + 1), i % (sums_.d + 1), value);
    }
  }

 private:
  static __device__ uint32_t* halves() {
    extern __shared__ uint32_t shared_halves[];
    return shared_halves;
  }

  __device__ uint32_t cell_of(uint32_t c, uint32_t j) const { return c * (sums_.d + 1) + j; }

  // Moves one value of column j from one cluster's sum to another's.
  __device__ void move_value(uint32_t from, uint32_t to, uint32_t j, float quanta) const {
    if (cells_ != 0 && fabsf(quanta) < kMaxCellQuanta) {
      const long long value = llrintf(quanta);
      add_to_shared(cell_of(to, j), value);
      if (from != kUnlabelled) add_to_shared(cell_of(from, j), -value);
    } else if (j < sums_.d && fabsf(quanta) < sums_.largest_whole) {
      const long long value = llrintf(quanta);
      sums_.add(sums_.sum_at(to, j, 0), value);
      if (from != kUnlabelled) sums_.add(sums_.sum_at(from, j, 0), -value);
    } else {
      move_in_global(sums_, from, to, j, quanta);
    }
  }

  // The thread whose add makes the low half wrap around carries one into the high half.
  __device__ void add_to_shared(uint32_t cell, long long value) const {
    const auto low = static_cast<uint32_t>(value);
    const uint32_t carry = atomicAdd(halves() + cell, low) + low < low ? 1 : 0;
    atomicAdd(halves() + cells_ + cell, static_cast<uint32_t>(value >> 32) + carry);
  }

  const DensePass& pass_;
  AtomicSums sums_;
  uint32_t cells_;
  uint32_t changed_ = 0;  // of the whole warp
};

// Launches a kernel that uses a LabelUpdater in a grid-stride loop. Every thread block pays once for clearing
// and flushing its sums, so the grid is as few whole waves as keep each of them within kMaxPoints.
template <auto kernel, typename... Arguments>
void launch_relabelling(const Stream& stream, uint32_t points_per_thread, const DensePass& pass,
                        Arguments... arguments) {
  const size_t shared = LabelUpdater::cells_for(pass.sums) * 2 * sizeof(uint32_t);
  const size_t wave = resident_threads<kernel>(stream, shared);
  const size_t wave_points = wave * (LabelUpdater::kMaxPoints / (LabelUpdater::kMaxWarps * kLanes));
  const size_t waves = (pass.points.n + wave_points - 1) / wave_points;
  const size_t threads = std::min((pass.points.n + points_per_thread - 1) / points_per_thread, waves * wave);
  launch_with_shared<kernel>(stream, "assigning points", threads, shared, pass, arguments...);
}

}  // namespace kstep::cuda
