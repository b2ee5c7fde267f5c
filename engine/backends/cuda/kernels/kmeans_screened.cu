// The k-means assignment over every point, screened on tensor cores. Points in doubt are settled by direct
// differences, so the labels are exactly those of kmeans_dense.cu.
//
// Tensor cores multiply TF32, which keeps 11 bits. Points and centres are each split into a high and a low
// part, and three of the four products are taken.
//
// A warp takes 32 points. Lane 4g + t holds points 4g to 4g + 3, and of each step of 8 columns the t-th and
// (t + 4)-th; it gets their scores for centres 2t and 2t + 1 of each tile of 8.
#include <bit>

#include "engine/backends/cuda/kernels/moves.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kTile = 8;  // centres, or columns
constexpr uint32_t kPoints = 4;
constexpr uint32_t kWarps = 4;  // at most, in a block
constexpr uint32_t kTf32Bits = 0xFFFFE000;

// The split loses under 28 units of rounding. NVIDIA promises sums of at least single precision, but no way
// of rounding, so each of the three products for a column is allowed a whole last place.
KSTEP_HD float screen_rounding(uint32_t d) { return static_cast<float>(6 * d + 40) * 0x1p-24F; }

uint32_t tiles_at_once(uint32_t k) { return k <= 16 ? 2 : k <= 32 ? 4 : 8; }
KSTEP_HD uint32_t steps_for(uint32_t d) { return (d + kTile - 1) / kTile; }

// The table has a chunk for each `tiles` tiles: their constants, then for each step, tile and lane the high
// and the low parts of two negated coordinates.
KSTEP_HD uint32_t chunk_size(uint32_t tiles, uint32_t d) {
  return tiles * (kTile + steps_for(d) * kLanes * 4);
}

// sums += a b, for 16 points and a tile of centres.
__device__ void multiply(float (&sums)[4], const float (&a)[4], float b0, float b1) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
        "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b0)), "r"(__float_as_uint(b1)));
#endif
}

__device__ float to_tf32(float value) { return __uint_as_float(__float_as_uint(value) & kTf32Bits); }

struct Contest {
  float best = INFINITY;
  float second = INFINITY;
  uint32_t label = 0;
  float squares = 0;  // of the point's coordinates

  __device__ void enter(float score, uint32_t c) {
    if (score < best) label = c;
    second = fminf(second, fmaxf(best, score));
    best = fminf(best, score);
  }
};

// Two lanes that hold parts of the same two contests end up with one each.
__device__ Contest merge(const Contest& lower, const Contest& upper, uint32_t distance) {
  const bool keeps_upper = (lane() & distance) != 0;
  Contest kept = keeps_upper ? upper : lower;
  const Contest passed = keeps_upper ? lower : upper;
  kept.enter(__shfl_xor_sync(kAllLanes, passed.best, distance),
             __shfl_xor_sync(kAllLanes, passed.label, distance));
  kept.second = fminf(kept.second, __shfl_xor_sync(kAllLanes, passed.second, distance));
  kept.squares += __shfl_xor_sync(kAllLanes, passed.squares, distance);
  return kept;
}

// The lane's share of a step of 32 points, as the operands of two products.
using Operands = float[2][4];

__device__ void load_step(const float* first, uint32_t d, uint32_t step, Operands& x) {
#pragma unroll
  for (uint32_t i = 0; i < 4; ++i) {
    const uint32_t j = step * kTile + i % 2 * 4 + lane() % 4;
    float2 pair{};
    if (j < d) pair = *reinterpret_cast<const float2*>(first + j * kBlockPoints + lane() / 4 * 4 + i / 2 * 2);
    x[i / 2][i % 2 * 2] = pair.x, x[i / 2][i % 2 * 2 + 1] = pair.y;
  }
}

// The contest of the lane's own point, among the 32 from `first` on. `x` comes with their first step, and is
// left with that of the points from `next` on.
template <uint32_t kTiles>
__device__ Contest screen(const float* first, const float* next, uint32_t k, uint32_t d, const float* table,
                          Operands& x) {
  const uint32_t t = lane() % 4;
  Contest contests[kPoints];
  for (uint32_t base = 0; base < k; base += kTiles * kTile, table += chunk_size(kTiles, d)) {
    float scores[kTiles][2][4];
#pragma unroll
    for (uint32_t tile = 0; tile < kTiles; ++tile) {
      const float2 constants = __ldg(reinterpret_cast<const float2*>(table + tile * kTile) + t);
#pragma unroll
      for (uint32_t i = 0; i < 8; ++i) scores[tile][i / 4][i % 4] = i % 2 == 0 ? constants.x : constants.y;
    }
    const float4* parts = reinterpret_cast<const float4*>(table + kTiles * kTile) + lane();
#pragma unroll 1
    for (uint32_t step = 0; step < steps_for(d); ++step, parts += kTiles * kLanes) {
      Operands high, low;
#pragma unroll
      for (uint32_t i = 0; i < 8; ++i) {
        const float value = x[i / 4][i % 4];
        high[i / 4][i % 4] = to_tf32(value);
        low[i / 4][i % 4] = to_tf32(value - to_tf32(value));
        Contest& contest = contests[i / 4 * 2 + i % 2];
        if (base == 0) contest.squares = fmaf(value, value, contest.squares);
      }
      const bool more = step + 1 < steps_for(d);
      load_step(more || base + kTiles * kTile < k ? first : next, d, more ? step + 1 : 0, x);
      // Two tiles at a time, so that no product waits for the one before.
#pragma unroll
      for (uint32_t pair = 0; pair < kTiles; pair += 2) {
        const float4 b[2] = {__ldg(parts + pair * kLanes), __ldg(parts + (pair + 1) * kLanes)};
#pragma unroll
        for (uint32_t i = 0; i < 4; ++i)
          multiply(scores[pair + i / 2][i % 2], low[i % 2], b[i / 2].x, b[i / 2].y);
#pragma unroll
        for (uint32_t i = 0; i < 4; ++i)
          multiply(scores[pair + i / 2][i % 2], high[i % 2], b[i / 2].z, b[i / 2].w);
#pragma unroll
        for (uint32_t i = 0; i < 4; ++i)
          multiply(scores[pair + i / 2][i % 2], high[i % 2], b[i / 2].x, b[i / 2].y);
      }
    }
#pragma unroll
    for (uint32_t tile = 0; tile < kTiles; ++tile) {
#pragma unroll
      for (uint32_t i = 0; i < 8; ++i)
        contests[i / 2].enter(scores[tile][i / 4][i % 4], base + tile * kTile + 2 * t + i % 2);
    }
  }
  return merge(merge(contests[0], contests[1], 1), merge(contests[2], contests[3], 1), 2);
}

// Has each of the first `count` lanes label one of the points listed.
__device__ void settle(const DensePass& pass, const uint32_t* positions, uint32_t count, Mover& mover) {
  __syncwarp();
  const uint32_t position = positions[min(lane(), count - 1)];
  const float* point = pass.points.point(position);
  uint32_t label[1];
  find_nearest<16>(
      pass, [&](uint32_t j, float(&x)[1]) { x[0] = point[j * kBlockPoints]; }, label);
  mover.move(position, lane() < count ? pass.labels[position] : label[0], label[0]);
  __syncwarp();
}

template <uint32_t kTiles>
__global__ void __launch_bounds__(kWarps* kLanes, kTiles == 8 ? 3 : 4)
    screened_kernel(const DensePass pass, const float* table) {
  __shared__ uint32_t all_doubts[kWarps][2 * kLanes];
  uint32_t* doubts = all_doubts[warp_in_block()];
  uint32_t waiting = 0;
  Mover mover(pass);
  const PointsView& points = pass.points;
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  Operands x;
  load_step(points.point(min(warp_index() * kLanes, points.blocks() * kBlockPoints - kLanes)), points.d, 0,
            x);
  for (size_t first = warp_index() * kLanes; first < points.n; first += stride) {
    const bool last = first + stride >= points.n;
    if (!last) prefetch_columns(points.point(first + stride), kLanes, points.d);
    const auto position = static_cast<uint32_t>(first + lane());
    const uint32_t from = pass.labels[position];
    const Contest own = screen<kTiles>(points.point(first), points.point(last ? first : first + stride),
                                       pass.tally.k, points.d, table, x);
    constexpr uint32_t kChunk = kTiles * kTile;
    const float constant = table[own.label / kChunk * chunk_size(kTiles, points.d) + own.label % kChunk];
    const bool clear = is_clear(screen_rounding(points.d), constant, own.best, own.second, own.squares);
    const bool real = position < points.n;
    mover.move(position, from, real && clear ? own.label : from);

    const uint32_t doubters = __ballot_sync(kAllLanes, real && !clear);
    if (real && !clear) doubts[waiting + rank_among(doubters)] = position;
    waiting += __popc(doubters);
    while (waiting >= (last ? 1 : kLanes)) {
      const uint32_t count = min(waiting, kLanes);
      waiting -= count;
      settle(pass, doubts + waiting, count, mover);
    }
  }
  mover.finish();
}

}  // namespace

bool is_worth_screening(const ModelView& centres) {
  static const bool compiled = [] {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, screened_kernel<2>), "loading a kernel");
    return attributes.ptxVersion >= 80;
  }();
  return compiled && centres.d >= kLeastScreenedColumns && centres.k > kTile;
}

std::vector<float> screen_table(const ModelView& centres) {
  const auto rounded = [](float value) {
    return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + ~kTf32Bits / 2) & kTf32Bits);
  };
  const uint32_t tiles = tiles_at_once(centres.k);
  const uint32_t at_once = tiles * kTile;
  const uint32_t chunks = (centres.k + at_once - 1) / at_once;
  std::vector<float> table(size_t{chunks} * chunk_size(tiles, centres.d));
  for (uint32_t c = 0; c < chunks * at_once; ++c) {
    float* chunk = &table[size_t{c / at_once} * chunk_size(tiles, centres.d)];
    chunk[c % at_once] = screen_constant(centres, c, screen_rounding(centres.d));
    for (uint32_t j = 0; c < centres.k && j < centres.d; ++j) {
      const uint32_t holder = c % kTile * 4 + j % 4;
      float* high =
          chunk + at_once + ((j / kTile * tiles + c % at_once / kTile) * kLanes + holder) * 4 + j % kTile / 4;
      high[0] = rounded(-centres.mean(c)[j]);
      high[2] = rounded(-centres.mean(c)[j] - high[0]);
    }
  }
  return table;
}

void kmeans_screened(const Stream& stream, const DensePass& pass, const float* table) {
  switch (tiles_at_once(pass.tally.k)) {
    case 2: return launch_movers<screened_kernel<2>>(stream, 1, pass, table);
    case 4: return launch_movers<screened_kernel<4>>(stream, 1, pass, table);
    default: return launch_movers<screened_kernel<8>>(stream, 1, pass, table);
  }
}

}  // namespace kstep::cuda
