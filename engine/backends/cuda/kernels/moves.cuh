// What the dense k-means kernels share: direct distances, and the sums that only points which move touch.
#pragma once

#include "engine/backends/cuda/kernels/warp.cuh"

namespace kstep::cuda {

constexpr uint32_t kMovingWarps = 8;  // at most, in a block

// The nearest centre of each of a lane's points. load(j, x) gives their coordinates in column j. kCentres are
// measured at once, so that each load serves several.
template <uint32_t kCentres, uint32_t kPoints, typename Load>
__device__ void find_nearest(const DensePass& pass, const Load& load, uint32_t (&labels)[kPoints]) {
  static_assert(kCentresPadding % kCentres == 0);
  const uint32_t padded = padded_centres(pass.tally.k);
  float least[kPoints];
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) least[p] = INFINITY, labels[p] = 0;
  for (uint32_t base = 0; base < pass.tally.k; base += kCentres) {
    float sums[kCentres][kPoints] = {};
    const float* column = pass.centres + base;
#pragma unroll 4
    for (uint32_t j = 0; j < pass.points.d; ++j, column += padded) {
      float x[kPoints], centre[kCentres];
      load(j, x);
      load_quads(column, centre);
#pragma unroll
      for (uint32_t c = 0; c < kCentres; ++c) {
#pragma unroll
        for (uint32_t p = 0; p < kPoints; ++p)
          sums[c][p] = fmaf(x[p] - centre[c], x[p] - centre[c], sums[c][p]);
      }
    }
#pragma unroll
    for (uint32_t c = 0; c < kCentres; ++c) {
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        if (sums[c][p] < least[p]) labels[p] = base + c;
        least[p] = fminf(least[p], sums[c][p]);
      }
    }
  }
}

// A column's sum, or at j = d the count.
__device__ inline void add_to_tally(const Tally& tally, uint32_t c, uint32_t j, Fixed value) {
  j == tally.d ? tally.add_count(c, static_cast<long long>(value)) : tally.add_sum(c, j, value);
}

// Not inlined, since it is long and seldom wanted.
static __device__ __noinline__ void move_in_tally(const Tally tally, uint32_t from, uint32_t to, uint32_t j,
                                                  float quanta) {
  add_to_tally(tally, to, j, to_fixed(quanta));
  if (from != kUnlabelled) add_to_tally(tally, from, j, -to_fixed(quanta));
}

// Keeps the label cache and the sums of a block up to date. The sums stay in shared memory if they fit, as
// halves, because only 32-bit atomics are native there. All of a block's threads construct one, and `finish`.
class Mover {
 public:
  static constexpr uint32_t kMostPoints = 1 << 16;  // for a block
  static constexpr float kCellQuanta = 0x1p46F;     // so many values under this fit a cell's 64 bits

  // For each cluster its d columns and then its count; or none.
  static __host__ __device__ uint32_t cells_for(const Tally& tally) {
    return tally.k * (tally.d + 1) <= 5120 ? tally.k * (tally.d + 1) : 0;
  }

  __device__ explicit Mover(const DensePass& pass)
      : pass_(pass), tally_(pass.tally.copy_for(blockIdx.x)), cells_(cells_for(pass.tally)) {
    for (uint32_t i = threadIdx.x; i < 2 * cells_; i += blockDim.x) halves()[i] = 0;
    __syncthreads();
  }

  // Called by the whole warp, with a point for each lane. One that is not to move has `from` equal to `to`.
  __device__ void move(uint32_t position, uint32_t from, uint32_t to) {
    const uint32_t movers = __ballot_sync(kAllLanes, from != to);
    if (movers == 0) return;
    changed_ += __popc(movers);
    const uint32_t d = tally_.d;
    if (from != to) {
      pass_.labels[position] = static_cast<uint16_t>(to);
      move_value(from, to, d, 1);
    }
    // A lane to each point if many move, and otherwise a lane to each column of one point after another.
    if (__popc(movers) * ((d + kLanes - 1) / kLanes) >= d / 2) {
      const float* point = pass_.points.point(position);
#pragma unroll 1
      for (uint32_t j = 0; j < d && from != to; ++j)
        move_value(from, to, j, point[j * kBlockPoints] * pass_.quanta_per_unit[j]);
      return;
    }
    for (uint32_t first = 0; first < d; first += kLanes) {
      const uint32_t j = min(first + lane(), d - 1);
      const float quanta_per_unit = pass_.quanta_per_unit[j];
      const auto value_of = [&](uint32_t lanes) {
        return pass_.points.point(__shfl_sync(kAllLanes, position, __ffs(lanes) - 1))[j * kBlockPoints];
      };
      float next = value_of(movers);
      for (uint32_t left = movers; left != 0;) {
        const uint32_t route = __shfl_sync(kAllLanes, from << 16 | to, __ffs(left) - 1);
        const float value = next;
        left &= left - 1;
        if (left != 0) next = value_of(left);
        if (first + lane() < d) move_value(route >> 16, route & 0xFFFF, j, value * quanta_per_unit);
      }
    }
  }

  __device__ void finish() const {
    if (lane() == 0) tally_.add_changed(changed_);
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < cells_; i += blockDim.x) {
      const auto value = static_cast<long long>(uint64_t{halves()[cells_ + i]} << 32 | halves()[i]);
      add_to_tally(tally_, i / (tally_.d + 1), i % (tally_.d + 1), value);
    }
  }

 private:
  static __device__ uint32_t* halves() {
    extern __shared__ uint32_t shared_halves[];
    return shared_halves;
  }

  __device__ void move_value(uint32_t from, uint32_t to, uint32_t j, float quanta) const {
    if (cells_ != 0 && fabsf(quanta) < kCellQuanta) {
      const long long value = llrintf(quanta);
      add_here(to * (tally_.d + 1) + j, value);
      if (from != kUnlabelled) add_here(from * (tally_.d + 1) + j, -value);
    } else {
      move_in_tally(tally_, from, to, j, quanta);
    }
  }

  __device__ void add_here(uint32_t cell, long long value) const {
    const auto low = static_cast<uint32_t>(value);
    const uint32_t carry = atomicAdd(halves() + cell, low) + low < low ? 1 : 0;
    atomicAdd(halves() + cells_ + cell, static_cast<uint32_t>(value >> 32) + carry);
  }

  const DensePass& pass_;
  Tally tally_;
  uint32_t cells_;
  uint32_t changed_ = 0;
};

// For a kernel whose threads stride over the points, `each` at a time: whole waves of blocks, and as few as
// keep to a Mover's limit.
template <auto kernel, typename... Arguments>
void launch_movers(const Stream& stream, uint32_t each, const DensePass& pass, Arguments... arguments) {
  const size_t shared = Mover::cells_for(pass.tally) * 2 * sizeof(uint32_t);
  const size_t wave = resident_threads<kernel>(stream, shared);
  const size_t wave_points = wave * (Mover::kMostPoints / (kMovingWarps * kLanes));
  const size_t waves = (pass.points.n + wave_points - 1) / wave_points;
  launch_sharing<kernel>(stream, "assigning points",
                         std::min((pass.points.n + each - 1) / each, waves * wave), shared, pass,
                         arguments...);
}

}  // namespace kstep::cuda
