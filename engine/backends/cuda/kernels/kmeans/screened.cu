// The k-means assignment over every point, screened on tensor cores (see screen.h). Ambiguous points are
// labelled again by direct differences, so the labels are exactly those of dense.cu.
//
// Tensor cores multiply TF32, which keeps only 11 bits. So points and centroids are each split into a
// high and a low part, and x·c is taken as low·high + high·low + high·high. This is known as 3xTF32.
//
// In this file, *tile* and *step* have the meanings that matrix products give them, and not the glossary's.
// One mma instruction multiplies 16 points by a *tile* of 8 centroids, over a *step* of 8 columns. A warp
// takes 32 points, as two *halves* of 16. The instruction dictates which lane holds what. Lane 4g + t has:
//
//   points     4g, 4g + 1 (half 0) and 4g + 2, 4g + 3 (half 1),   at columns t and t + 4 of the step
//   centroid   g of the tile,                                     at columns t and t + 4 of the step
//   scores     of those four points,                              for centroids 2t and 2t + 1 of the tile
#include <bit>

#include "engine/backends/cuda/kernels/kmeans/nearest_centroid.cuh"
#include "engine/backends/cuda/kernels/kmeans/pending_points.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kTile = 8;            // the centroids in a tile, and the columns in a step
constexpr uint32_t kScreenedPoints = 4;  // a lane holds some columns of this many points
constexpr uint32_t kMaxScreenWarps = 4;  // in a thread block
constexpr uint32_t kTf32Bits = 0xFFFFE000;

// The γ of screen.h. The split loses under 28 units of rounding. NVIDIA promises that sums have at least
// single precision, but not how they are rounded, so each of a column's three products is allowed a whole
// last place.
KSTEP_HD float tf32_rounding(uint32_t d) { return static_cast<float>(6 * d + 40) * 0x1p-24F; }

// A *chunk* is the tiles whose scores a warp holds in registers at once. The table holds the negated
// centroids in the order in which the lanes load them:
//
//   table     | chunk 0 | chunk 1 | ...
//   chunk     | screen_constant of each centroid | step 0: tile 0, tile 1, ... | step 1: tile 0, ... | ...
//   tile      | fragment of lane 0 | ... | fragment of lane 31 |
//   fragment  | high at column t | high at t + 4 | low at t | low at t + 4 |
uint32_t tiles_per_chunk(uint32_t k) { return k <= 16 ? 2 : k <= 32 ? 4 : 8; }
KSTEP_HD uint32_t tf32_steps_for(uint32_t d) { return (d + kTile - 1) / kTile; }
KSTEP_HD uint32_t chunk_size(uint32_t tiles, uint32_t d) {
  return tiles * (kTile + tf32_steps_for(d) * kLanes * 4);
}

// The index within a chunk of the high part of coordinate j of its c-th centroid. The low part is 2 further
// on.
uint32_t high_part_at(uint32_t tiles, uint32_t c, uint32_t j) {
  const uint32_t step = j / kTile;
  const uint32_t tile = c / kTile;
  const uint32_t holder = c % kTile * 4 + j % 4;  // the lane
  return tiles * kTile + ((step * tiles + tile) * kLanes + holder) * 4 + j % kTile / 4;
}

// sums += a b, for half of the warp's points and a tile of centroids.
__device__ void multiply_tf32(float (&sums)[4], const float (&a)[4], float b0, float b1) {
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

// For one point: the two lowest screening scores so far, and the centroid that has the lowest.
struct LowestTwo {
  float best = INFINITY;
  float second = INFINITY;
  uint32_t label = 0;
  float squares = 0;  // |x|², for the error bound

  __device__ void offer(float score, uint32_t c) {
    if (score < best) label = c;
    second = fminf(second, fmaxf(best, score));
    best = fminf(best, score);
  }
};

// This lane and the one `distance` away each hold partial results for the same two points. They exchange one,
// so that the lower lane ends up with all of the `lower` point's, and the other lane with the `upper`
// point's.
__device__ LowestTwo merge(const LowestTwo& lower, const LowestTwo& upper, uint32_t distance) {
  const bool keeps_upper = (lane() & distance) != 0;
  LowestTwo kept = keeps_upper ? upper : lower;
  const LowestTwo passed = keeps_upper ? lower : upper;
  kept.offer(__shfl_xor_sync(kAllLanes, passed.best, distance),
             __shfl_xor_sync(kAllLanes, passed.label, distance));
  kept.second = fminf(kept.second, __shfl_xor_sync(kAllLanes, passed.second, distance));
  kept.squares += __shfl_xor_sync(kAllLanes, passed.squares, distance);
  return kept;
}

// A lane's registers for the points or the scores of one mma for each half, as [half][i]:
//
//   i        0                 1                   2                   3
//   points   1st point, t      2nd point, t        1st point, t + 4    2nd point, t + 4     (column)
//   scores   1st point, 2t     1st point, 2t + 1   2nd point, 2t       2nd point, 2t + 1    (centroid)
using Fragments = float[2][4];

// Which of the lane's four points a register belongs to, and which of its two centroids.
__device__ uint32_t point_of_operand(uint32_t half, uint32_t i) { return 2 * half + i % 2; }
__device__ uint32_t point_of_score(uint32_t half, uint32_t i) { return 2 * half + i / 2; }
__device__ uint32_t centroid_of_score(uint32_t i) { return i % 2; }

// Loads one step of the 32 points from `first` on. Columns beyond d are zero.
__device__ void load_step(const float* first, uint32_t d, uint32_t step, Fragments& x) {
#pragma unroll
  for (uint32_t i = 0; i < 4; ++i) {
    const uint32_t half = i / 2;
    const uint32_t side = i % 2;  // column t, or t + 4
    const uint32_t j = step * kTile + side * 4 + lane() % 4;
    float2 pair{};  // the half's two points
    if (j < d) pair = *reinterpret_cast<const float2*>(first + j * kBlockPoints + lane() / 4 * 4 + half * 2);
    x[half][side * 2] = pair.x;
    x[half][side * 2 + 1] = pair.y;
  }
}

// Adds one step's products to the scores of all tiles of a chunk. `fragments` points to this lane's for tile
// 0. Four independent products are issued in a row, two tiles by two halves, so that none waits for the one
// before.
template <uint32_t kTiles>
__device__ void multiply_step(const Fragments& high, const Fragments& low, const float4* fragments,
                              Fragments (&scores)[kTiles]) {
#pragma unroll
  for (uint32_t pair = 0; pair < kTiles; pair += 2) {
    // x and y are the centroid's high parts, and z and w its low parts.
    const float4 b[2] = {__ldg(fragments + pair * kLanes), __ldg(fragments + (pair + 1) * kLanes)};
#pragma unroll
    for (uint32_t i = 0; i < 4; ++i)
      multiply_tf32(scores[pair + i / 2][i % 2], low[i % 2], b[i / 2].x, b[i / 2].y);
#pragma unroll
    for (uint32_t i = 0; i < 4; ++i)
      multiply_tf32(scores[pair + i / 2][i % 2], high[i % 2], b[i / 2].z, b[i / 2].w);
#pragma unroll
    for (uint32_t i = 0; i < 4; ++i)
      multiply_tf32(scores[pair + i / 2][i % 2], high[i % 2], b[i / 2].x, b[i / 2].y);
  }
}

// Screens the 32 points from `first` on against all centroids. Lane l gets the result for the l-th point.
//
// Loads run one step ahead of the products, to hide their latency. So `x` must come with step 0 of these
// points, and is left with step 0 of the points from `next` on.
template <uint32_t kTiles>
__device__ LowestTwo screen(const float* first, const float* next, uint32_t k, uint32_t d, const float* chunk,
                            Fragments& x) {
  const uint32_t t = lane() % 4;
  LowestTwo lowest[kScreenedPoints];
  for (uint32_t base = 0; base < k; base += kTiles * kTile, chunk += chunk_size(kTiles, d)) {
    Fragments scores[kTiles];  // which start from the centroids' constants
#pragma unroll
    for (uint32_t tile = 0; tile < kTiles; ++tile) {
      const float2 constants = __ldg(reinterpret_cast<const float2*>(chunk + tile * kTile) + t);
#pragma unroll
      for (uint32_t half = 0; half < 2; ++half) {
#pragma unroll
        for (uint32_t i = 0; i < 4; ++i)
          scores[tile][half][i] = centroid_of_score(i) == 0 ? constants.x : constants.y;
      }
    }
    const float4* fragments = reinterpret_cast<const float4*>(chunk + kTiles * kTile) + lane();
#pragma unroll 1
    for (uint32_t step = 0; step < tf32_steps_for(d); ++step, fragments += kTiles * kLanes) {
      Fragments high, low;
#pragma unroll
      for (uint32_t half = 0; half < 2; ++half) {
#pragma unroll
        for (uint32_t i = 0; i < 4; ++i) {
          const float value = x[half][i];
          high[half][i] = to_tf32(value);
          low[half][i] = to_tf32(value - to_tf32(value));
          LowestTwo& point = lowest[point_of_operand(half, i)];
          if (base == 0) point.squares = fmaf(value, value, point.squares);
        }
      }
      const bool more_steps = step + 1 < tf32_steps_for(d);
      load_step(more_steps || base + kTiles * kTile < k ? first : next, d, more_steps ? step + 1 : 0, x);
      multiply_step(high, low, fragments, scores);
    }
#pragma unroll
    for (uint32_t tile = 0; tile < kTiles; ++tile) {
#pragma unroll
      for (uint32_t half = 0; half < 2; ++half) {
#pragma unroll
        for (uint32_t i = 0; i < 4; ++i)
          lowest[point_of_score(half, i)].offer(scores[tile][half][i],
                                                base + tile * kTile + 2 * t + centroid_of_score(i));
      }
    }
  }
  // Lanes 4g to 4g + 3 have each seen a quarter of the centroids, for the same four points.
  return merge(merge(lowest[0], lowest[1], 1), merge(lowest[2], lowest[3], 1), 2);
}

// In each round of a grid-stride loop, a warp screens 32 points.
template <uint32_t kTiles>
__global__ void __launch_bounds__(kMaxScreenWarps* kLanes, kTiles == 8 ? 3 : 4)
    screened_kernel(const DensePass pass, const float* table) {
  LabelUpdater updater(pass);
  PendingPoints ambiguous;
  const PointsView& points = pass.points;
  const size_t stride = grid_threads();
  Fragments x;
  // The minimum keeps the load in bounds for a warp that has no points.
  load_step(points.point(min(warp_index() * kLanes, points.blocks() * kBlockPoints - kLanes)), points.d, 0,
            x);
  for (size_t first = warp_index() * kLanes; first < points.n; first += stride) {
    const bool last = first + stride >= points.n;
    if (!last) prefetch_columns(points.point(first + stride), kLanes, points.d);
    const auto position = static_cast<uint32_t>(first + lane());
    const uint32_t from = pass.labels[position];
    const LowestTwo own = screen<kTiles>(points.point(first), points.point(last ? first : first + stride),
                                         pass.sums.k, points.d, table, x);
    constexpr uint32_t kChunk = kTiles * kTile;  // centroids
    const float constant = table[own.label / kChunk * chunk_size(kTiles, points.d) + own.label % kChunk];
    const bool certain = is_unambiguous(tf32_rounding(points.d), constant, own.best, own.second, own.squares);
    const bool real = position < points.n;  // the last block is padded with points that are not
    updater.relabel(position, from, real && certain ? own.label : from);
    ambiguous.add(real && !certain ? 1 : 0, position, 0, last,
                  [&](uint32_t waiting, bool is_real) { relabel_directly(pass, waiting, is_real, updater); });
  }
  updater.finish();
}

}  // namespace

bool is_worth_screening(const ModelView& centroids) {
  static const bool has_tf32 =
      attributes_of(reinterpret_cast<const void*>(screened_kernel<2>)).ptxVersion >= 80;
  return has_tf32 && centroids.d >= kMinScreenedColumns && centroids.k > kTile;
}

std::vector<float> screen_table(const ModelView& centroids) {
  const auto round_to_tf32 = [](float value) {
    return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + ~kTf32Bits / 2) & kTf32Bits);
  };
  const uint32_t tiles = tiles_per_chunk(centroids.k);
  const uint32_t per_chunk = tiles * kTile;
  const uint32_t chunks = (centroids.k + per_chunk - 1) / per_chunk;
  std::vector<float> table(size_t{chunks} * chunk_size(tiles, centroids.d));
  for (uint32_t c = 0; c < chunks * per_chunk; ++c) {
    float* chunk = &table[size_t{c / per_chunk} * chunk_size(tiles, centroids.d)];
    chunk[c % per_chunk] = screen_constant(centroids, c, tf32_rounding(centroids.d));
    for (uint32_t j = 0; c < centroids.k && j < centroids.d; ++j) {
      float* high = chunk + high_part_at(tiles, c % per_chunk, j);
      float* low = high + 2;
      *high = round_to_tf32(-centroids.mean(c)[j]);
      *low = round_to_tf32(-centroids.mean(c)[j] - *high);
    }
  }
  return table;
}

void kmeans_screened(const Stream& stream, const DensePass& pass, const float* table) {
  switch (tiles_per_chunk(pass.sums.k)) {
    case 2: return launch_relabelling<screened_kernel<2>>(stream, 1, pass, table);
    case 4: return launch_relabelling<screened_kernel<4>>(stream, 1, pass, table);
    default: return launch_relabelling<screened_kernel<8>>(stream, 1, pass, table);
  }
}

}  // namespace kstep::cuda
