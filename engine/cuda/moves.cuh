// What the dense k-means kernels share: direct distances, and the sums that only points which move touch.
#pragma once

#include "engine/cuda/warp.cuh"

namespace kstep::cuda {

constexpr uint32_t kMovingWarps = 8;  // at most, in a block

// The nearest centre of each of a lane's points. load(j, x) gives their coordinates in column j.
template <uint32_t kPoints, typename Load>
__device__ void find_nearest(const ModelView& centres, const Load& load, uint32_t (&labels)[kPoints]) {
  constexpr uint32_t kCentres = 8;  // measured at once, so that each load serves several
  float least[kPoints];
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) least[p] = INFINITY, labels[p] = 0;
  for (uint32_t base = 0; base < centres.k; base += kCentres) {
    const float* rows[kCentres];
#pragma unroll
    for (uint32_t c = 0; c < kCentres; ++c)
      rows[c] = centres.values + min(base + c, centres.k - 1) * centres.d;
    float sums[kCentres][kPoints] = {};
#pragma unroll 4
    for (uint32_t j = 0; j < centres.d; ++j) {
      float x[kPoints];
      load(j, x);
#pragma unroll
      for (uint32_t c = 0; c < kCentres; ++c) {
        const float centre = __ldg(rows[c] + j);
#pragma unroll
        for (uint32_t p = 0; p < kPoints; ++p) sums[c][p] = fmaf(x[p] - centre, x[p] - centre, sums[c][p]);
      }
    }
    // Past the end the last centre repeats, and a repeat never wins.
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
    __shared__ uint2 lists[kMovingWarps][kLanes];
    uint2* list = lists[warp_in_block()];
    if (from != to) {
      pass_.labels[position] = static_cast<uint16_t>(to);
      list[rank_among(movers)] = {position, from << 16 | to};
    }
    changed_ += __popc(movers);
    __syncwarp();
    // A lane to each value of each point that moves, so that all are busy however few points there are.
    const uint32_t d = tally_.d;
    const float per_item = __frcp_rn(static_cast<float>(d + 1));
    for (uint32_t item = lane(); item < __popc(movers) * (d + 1); item += kLanes) {
      const auto place = static_cast<uint32_t>((static_cast<float>(item) + 0.5F) * per_item);
      const uint32_t j = item - place * (d + 1);
      const uint2 entry = list[place];
      const float quanta =
          j < d ? pass_.points.point(entry.x)[j * kBlockPoints] * pass_.quanta_per_unit[j] : 1;
      move_value(entry.y >> 16, entry.y & 0xFFFF, j, quanta);
    }
    __syncwarp();
  }

  __device__ void finish() const {
    if (lane() == 0) tally_.add_changed(changed_);
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < cells_; i += blockDim.x) {
      const auto value = static_cast<long long>(uint64_t{halves()[cells_ + i]} << 32 | halves()[i]);
      add_there(i / (tally_.d + 1), i % (tally_.d + 1), value);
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
      add_there(to, j, to_fixed(quanta));
      if (from != kUnlabelled) add_there(from, j, -to_fixed(quanta));
    }
  }

  __device__ void add_here(uint32_t cell, long long value) const {
    const auto low = static_cast<uint32_t>(value);
    const uint32_t carry = atomicAdd(halves() + cell, low) + low < low ? 1 : 0;
    atomicAdd(halves() + cells_ + cell, static_cast<uint32_t>(value >> 32) + carry);
  }

  __device__ void add_there(uint32_t c, uint32_t j, Fixed value) const {
    j == tally_.d ? tally_.add_count(c, static_cast<long long>(value)) : tally_.add_sum(c, j, value);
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
