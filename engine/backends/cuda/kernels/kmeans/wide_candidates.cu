// The matrix product of wide k-means, which bounds every score and marks the candidates. See wide.h.
//
// A thread block keeps one chunk of centroids in shared memory while it goes through its share of the points.
// So only the points come from the L2 cache, whose bandwidth would otherwise set the pace, and no warp waits
// for another.
#include "engine/backends/cuda/kernels/common/warp.cuh"
#include "engine/backends/cuda/kernels/kmeans/wide.h"

namespace kstep::cuda {
namespace {

constexpr uint32_t kMaxCandidateWarps = 8;  // in a thread block
constexpr uint32_t kFragmentPoints = 4;     // a lane holds some columns of this many points
constexpr uint32_t kStepsAhead = 4;         // of the points, that are on their way into registers

// sums += a b, for half of the warp's points and a tile of centroids.
__device__ void multiply_fp16(float (&sums)[4], const uint4& a, uint32_t b0, uint32_t b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#endif
}

// A lane's fragments of the points for one step: one for each half.
struct StepFragments {
  __device__ void load(const uint4* lanes_fragments, uint32_t step) {
    halves[0] = __ldg(lanes_fragments + step * 2 * kLanes);
    halves[1] = __ldg(lanes_fragments + step * 2 * kLanes + kLanes);
  }

  uint4 halves[2];
};

// A lane's scores: of its four points, for its quarter of a chunk. The errors are taken off beforehand, so
// the scores end as lower bounds.
template <uint32_t kChunk>
class LaneScores {
 public:
  __device__ LaneScores(const uint4* chunk, const PointError (&errors)[kFragmentPoints])
      : terms_(reinterpret_cast<const CentroidTerms*>(chunk) + lane() % 4),
        fragments_(chunk + kChunk + lane()),
        errors_(errors) {
#pragma unroll
    for (uint32_t c = 0; c < kQuarter; ++c) {
      const CentroidTerms terms = terms_[4 * c];
#pragma unroll
      for (uint32_t p = 0; p < kFragmentPoints; ++p)
        score(p, c) = fmaf(-errors[p].factor, terms.factor, terms.constant);
    }
  }

  __device__ void add_step(uint32_t step, const StepFragments& x) {
#pragma unroll
    for (uint32_t tile = 0; tile < kTiles; tile += 2) {
      const uint4 b = fragments_[(step * kTiles + tile) / 2 * kLanes];
#pragma unroll
      for (uint32_t half = 0; half < 2; ++half) {
        multiply_fp16(scores_[tile][half], x.halves[half], b.x, b.y);
        multiply_fp16(scores_[tile + 1][half], x.halves[half], b.z, b.w);
      }
    }
  }

  // `index` is that of the warp's first point, among the entries for all chunks.
  __device__ void write(const Candidates& candidates, size_t index) {
    __syncwarp();  // makes the compiler load the terms again, where it would keep them all in registers
    ScoreBounds bounds[kFragmentPoints];
#pragma unroll
    for (uint32_t c = 0; c < kQuarter; ++c) {
      const CentroidTerms terms = terms_[4 * c];
#pragma unroll
      for (uint32_t p = 0; p < kFragmentPoints; ++p) {
        const float error = fmaf(errors_[p].factor, terms.factor, terms.slack);
        bounds[p] = {fminf(bounds[p].lower, score(p, c)),
                     fminf(bounds[p].upper, fmaf(2, error, score(p, c)))};
      }
    }
#pragma unroll
    for (uint32_t p = 0; p < kFragmentPoints; ++p) {
      const ScoreBounds all{min_of_quarters(bounds[p].lower),
                            min_of_quarters(bounds[p].upper) + 2 * errors_[p].slack};
      uint32_t ruled_out = 0;
#pragma unroll
      for (uint32_t c = kQuarter; c-- > 0;) ruled_out = append_sign_bit(ruled_out, all.upper - score(p, c));
      // The GPU is little-endian, so the masks of the four quarters read as whole words.
      reinterpret_cast<QuarterMask*>(candidates.masks)[(index + 8 * p) * 4 + lane()] = ~ruled_out;
      if (p == lane() % 4) candidates.bounds[index + 8 * p + lane() / 4] = all;
    }
  }

 private:
  static constexpr uint32_t kTiles = kChunk / 8;
  static constexpr uint32_t kQuarter = kChunk / 4;
  using QuarterMask = std::conditional_t<kQuarter == 32, uint32_t, uint16_t>;

  __device__ float& score(uint32_t p, uint32_t c) { return scores_[c / 2][p / 2][p % 2 * 2 + c % 2]; }

  static __device__ float min_of_quarters(float value) {
    value = fminf(value, __shfl_xor_sync(kAllLanes, value, 1));
    return fminf(value, __shfl_xor_sync(kAllLanes, value, 2));
  }

  const CentroidTerms* terms_;
  const uint4* fragments_;
  const PointError (&errors_)[kFragmentPoints];
  float scores_[kTiles][2][4];  // for each half, as the mma instruction has them
};

// Neighbouring thread blocks take the same points with different chunks, so that all but one of them find
// those points in the L2 cache. In each round of a grid-stride loop, a warp takes 32 points. Without kShared,
// the chunk is too large for shared memory, and is read through the L1 cache.
template <uint32_t kChunk, bool kShared>
__global__ void __launch_bounds__(kMaxCandidateWarps* kLanes, 128 / kChunk)
    candidates_kernel(Fp16PointsView points, WideCentroids centroids, Candidates candidates) {
  extern __shared__ uint4 shared_chunk[];
  const uint32_t chunk_index = blockIdx.x % centroids.chunks();
  const uint4* chunk = centroids.table + size_t{chunk_index} * centroids.chunk_size();
  if (kShared) {
#pragma unroll 8
    for (uint32_t i = threadIdx.x; i < centroids.chunk_size(); i += blockDim.x) shared_chunk[i] = chunk[i];
    __syncthreads();
    chunk = shared_chunk;
  }

  const uint32_t steps = steps_for(centroids.d);
  const uint32_t stride = gridDim.x / centroids.chunks() * blockDim.x;
  const auto end = static_cast<uint32_t>(candidates.points);
  // The minimum keeps the loads in bounds after a warp's last round.
  const auto fragments_of = [&](uint32_t first) {
    return points.fragments + Fp16PointsView::fragments_for(min(first, end - kLanes), centroids.d) + lane();
  };
  PointError next_errors[kFragmentPoints];
  const auto load_errors = [&](uint32_t first) {
#pragma unroll
    for (uint32_t p = 0; p < kFragmentPoints; ++p)
      next_errors[p] = points.errors[min(first, end - kLanes) + 8 * p + lane() / 4];
  };

  uint32_t first = blockIdx.x / centroids.chunks() * blockDim.x + warp_in_block() * kLanes;
  StepFragments x[kStepsAhead];
#pragma unroll
  for (uint32_t slot = 0; slot < kStepsAhead; ++slot) x[slot].load(fragments_of(first), min(slot, steps - 1));
  load_errors(first);
  for (; first < end; first += stride) {
    const PointError errors[kFragmentPoints] = {next_errors[0], next_errors[1], next_errors[2],
                                                next_errors[3]};
    LaneScores<kChunk> scores(chunk, errors);
    load_errors(first + stride);
    const uint4* own = fragments_of(first);
    const uint4* next = fragments_of(first + stride);
#pragma unroll 1
    for (uint32_t base = 0; base < steps; base += kStepsAhead) {
#pragma unroll
      for (uint32_t slot = 0; slot < kStepsAhead; ++slot) {
        const uint32_t step = base + slot;
        if (step >= steps) break;
        scores.add_step(step, x[slot]);
        // The slot is refilled with its next step, which may belong to the next round.
        const bool has_more = step + kStepsAhead < steps;
        x[slot].load(has_more ? own : next, has_more ? step + kStepsAhead : slot);
      }
    }
    scores.write(candidates, chunk_index * candidates.points + first);
  }
}

bool fits_shared_memory(const WideCentroids& centroids) {
  return centroids.chunk_size() * sizeof(uint4) <= most_shared_bytes();
}

// Launches one wave of thread blocks, in which every chunk has equally many.
template <uint32_t kChunk, bool kShared>
void launch_candidates(const Stream& stream, Fp16PointsView points, const WideCentroids& centroids,
                       const Candidates& candidates) {
  constexpr auto kernel = candidates_kernel<kChunk, kShared>;
  const size_t shared = kShared ? centroids.chunk_size() * sizeof(uint4) : 0;
  allow_most_shared_memory<kernel>();
  const size_t block = block_size_for<kernel>(stream);
  const size_t blocks_per_chunk =
      std::clamp<size_t>(resident_threads<kernel>(stream, shared) / block / centroids.chunks(), 1,
                         (candidates.points + block - 1) / block);
  launch_with_shared<kernel>(stream, "finding candidates", blocks_per_chunk * centroids.chunks() * block,
                             shared, points, centroids, candidates);
}

}  // namespace

uint32_t chunk_for(uint32_t k, uint32_t d) {
  const auto fits = [&](uint32_t chunk) {
    return fits_shared_memory({.k = k, .d = d, .centroids_per_chunk = chunk});
  };
  return fits(64) && (k <= 64 || !fits(128)) ? 64 : 128;
}

void find_candidates(const Stream& stream, Fp16PointsView points, const WideCentroids& centroids,
                     const Candidates& candidates) {
  if (!fits_shared_memory(centroids))
    return launch_candidates<128, false>(stream, points, centroids, candidates);
  if (centroids.centroids_per_chunk == 128)
    return launch_candidates<128, true>(stream, points, centroids, candidates);
  launch_candidates<64, true>(stream, points, centroids, candidates);
}

}  // namespace kstep::cuda
