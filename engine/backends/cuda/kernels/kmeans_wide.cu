// The k-means assignment for many columns and many centroids. Tensor cores multiply the points by the
// centroids in half precision, which rules out nearly all centroids. The rest are a point's *candidates*, and
// direct differences choose among them, so the labels are exactly those of kmeans_dense.cu.
//
// As in screen.h, the nearest centroid has the lowest score s = |c|²/2 - x·c. Write x' and c' for x and c in
// half precision. Then x'·c' differs from x·c by at most |x - x'| |c'| + |x| |c - c'|. Both residuals are
// measured, and not bounded, so overflow and underflow need no case of their own. With the rounding of the
// sums and of the direct formula, the whole error is at most
//
//   point.factor · centroid.factor + centroid.slack + point.slack
//
// which gives each score a lower and an upper bound. A centroid is a candidate unless its lower bound is
// above another's upper bound.
//
// *Tile* and *step* have the meanings that matrix products give them. One mma instruction multiplies 16
// points by a tile of 8 centroids, over a step of 16 columns. A warp takes 32 points, as two *halves* of 16,
// and a *chunk* of 16 tiles. The instruction dictates which lane holds what. Lane 4g + t has:
//
//   points     4g, 4g + 1 (half 0) and 4g + 2, 4g + 3 (half 1),   at columns 4t to 4t + 3 of the step
//   centroid   32 (g / 2) + 2 tile + g % 2 of the chunk,          at the same columns
//   scores     of those four points,                              for centroids 32t to 32t + 31 of the chunk
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include "engine/backends/cuda/kernels/common/label_updater.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kTiles = WideCentroids::kChunk / 8;
constexpr uint32_t kStep = 16;
constexpr uint32_t kSteps = WideCentroids::kStage / kStep;  // in a stage, which is what shared memory holds
constexpr uint32_t kPoints = 4;                             // a lane holds some columns of this many points
constexpr uint32_t kWords = WideCentroids::kChunk / 32;     // in a point's mask of a chunk's candidates

// The table of centroids in half precision is made of *fragments*: what one lane loads at once.
//
//   table     | chunk 0 | chunk 1 | ...
//   chunk     | step 0: tiles 0 and 1, tiles 2 and 3, ... | step 1: ... | ...
//   tiles     | fragment of lane 0 | ... | fragment of lane 31 |
//   fragment  | four columns of the first tile's centroid | four of the second's |
constexpr uint32_t kStepFragments = kTiles / 2 * kLanes;
constexpr uint32_t kStageFragments = kSteps * kStepFragments;

// The index, in values of half precision, of coordinate j of centroid c.
__device__ size_t half_at(const WideCentroids& centroids, uint32_t c, uint32_t j) {
  const uint32_t in_chunk = c % WideCentroids::kChunk;
  const uint32_t tile = in_chunk % 32 / 2;
  const uint32_t holder = (in_chunk / 32 * 2 + in_chunk % 2) * 4 + j % kStep / 4;  // the lane
  const size_t step = size_t{c / WideCentroids::kChunk} * (centroids.padded_d() / kStep) + j / kStep;
  return (step * kStepFragments + tile / 2 * kLanes + holder) * 8 + tile % 2 * 4 + j % 4;
}

// NVIDIA does not promise how a tensor core rounds its sums, so each product is allowed a whole last place.
__device__ float sum_rounding(uint32_t d) { return static_cast<float>(d + 32) * 0x1p-23F; }
// Of a squared distance by direct differences.
__device__ float direct_rounding(uint32_t d) { return static_cast<float>(d + 4) * 0x1p-24F; }
// The part of |x| that goes into a point's factor. Any positive value is correct. This one is about the least
// that leaves a centroid's factor at |c'|.
__device__ float share_of_length(uint32_t d) { return 0x1p-12F + sum_rounding(d); }
// It covers the rounding of the bounds themselves.
constexpr float kMargin = 1.01F;

// A thread takes one point.
__global__ void point_errors_kernel(PointsView points, ScreeningError* errors) {
  const size_t position = thread_index();
  if (position >= points.blocks() * kBlockPoints) return;
  const float* point = points.point(position);
  float squares = 0;
  float residual_squares = 0;
#pragma unroll 8
  for (uint32_t j = 0; j < points.d; ++j) {
    const float value = point[j * kBlockPoints];
    const float residual = value - __half2float(__float2half_rn(value));
    squares = fmaf(value, value, squares);
    residual_squares = fmaf(residual, residual, residual_squares);
  }
  // The last term of each covers squares that underflow.
  errors[position] = {
      .factor = kMargin * (sqrtf(residual_squares) + share_of_length(points.d) * sqrtf(squares)) + 1e-17F,
      .slack = kMargin * direct_rounding(points.d) * squares + 1e-30F};
}

// A warp takes one centroid, or one of those that pad the last chunk. `means` is k × d.
__global__ void pack_centroids_kernel(const float* means, WideCentroids centroids) {
  constexpr float kLargestHalf = 65504;
  const auto c = static_cast<uint32_t>(warp_index());
  if (c >= centroids.padded_k()) return;
  const uint32_t d = centroids.d;
  double squares = 0;
  double residual_squares = 0;
  for (uint32_t j = lane(); j < centroids.padded_d(); j += kLanes) {
    const float value = c < centroids.k && j < d ? means[size_t{c} * d + j] : 0;
    const __half rounded = __float2half_rn(fminf(fmaxf(value, -kLargestHalf), kLargestHalf));
    reinterpret_cast<__half*>(centroids.halves)[half_at(centroids, c, j)] = __hneg(rounded);
    centroids.rows[size_t{c} * centroids.padded_d() + j] = value;
    const double residual = double{value} - __half2float(rounded);
    squares += double{value} * value;
    residual_squares += residual * residual;
  }
  squares = warp_sum(squares);
  const double residual = sqrt(warp_sum(residual_squares));
  if (lane() != 0) return;
  const double length = sqrt(squares) + residual;  // at least |c'|
  const double slack = kMargin * (sum_rounding(d) + direct_rounding(d)) * squares;
  centroids.errors[c] = {
      .factor = static_cast<float>(kMargin *
                                   fmax(length, (residual + sum_rounding(d) * length) / share_of_length(d))),
      .slack = static_cast<float>(slack)};
  centroids.constants[c] = c < centroids.k ? static_cast<float>(squares / 2 - slack) : INFINITY;
}

// The scores of one mma, as [2 × its point + its centroid].
using Scores = float[4];

// sums += a b, for half of the warp's points and a tile of centroids.
__device__ void multiply(Scores& sums, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#endif
}

__device__ uint32_t two_halves(float low, float high) {
  const __half2 pair = __floats2half2_rn(low, high);
  return *reinterpret_cast<const uint32_t*>(&pair);
}

// A lane's part of one step of the points, as [column][point].
using StepValues = float[4][kPoints];

// Columns beyond d repeat the last one, and meet zeros in the table.
__device__ void load_step(const float* lanes_points, uint32_t d, uint32_t step, StepValues& x) {
#pragma unroll
  for (uint32_t i = 0; i < 4; ++i)
    load_float4s(lanes_points + min(step * kStep + lane() % 4 * 4 + i, d - 1) * kBlockPoints, x[i]);
}

// Has the thread block begin to copy one stage of the table to shared memory.
__device__ void copy_stage(const uint4* from, uint4* to) {
  for (uint32_t i = threadIdx.x; i < kStageFragments; i += blockDim.x)
    __pipeline_memcpy_async(to + i, from + i, sizeof(uint4));
  __pipeline_commit();
}

// Adds the products of all columns to the scores. Both operands are loaded one stage ahead, to hide their
// latency: the points into registers, and the centroids into the other of two buffers.
__device__ void multiply_chunk(const float* lanes_points, uint32_t d, uint32_t stages, const uint4* table,
                               Scores (&scores)[kTiles][2]) {
  __shared__ uint4 buffers[2][kStageFragments];
  copy_stage(table, buffers[0]);
  StepValues x[kSteps];
#pragma unroll
  for (uint32_t step = 0; step < kSteps; ++step) load_step(lanes_points, d, step, x[step]);
#pragma unroll 1
  for (uint32_t stage = 0; stage < stages; ++stage) {
    const bool has_next = stage + 1 < stages;
    __pipeline_wait_prior(0);
    __syncthreads();  // this stage has arrived, and every warp has finished with the other buffer
    if (has_next) copy_stage(table + (stage + 1) * kStageFragments, buffers[(stage + 1) % 2]);
#pragma unroll
    for (uint32_t step = 0; step < kSteps; ++step) {
      uint32_t a[2][4];
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        a[p / 2][p % 2] = two_halves(x[step][0][p], x[step][1][p]);
        a[p / 2][p % 2 + 2] = two_halves(x[step][2][p], x[step][3][p]);
      }
      if (has_next) load_step(lanes_points, d, (stage + 1) * kSteps + step, x[step]);
#pragma unroll
      for (uint32_t tile = 0; tile < kTiles; tile += 2) {
        const uint4 b = buffers[stage % 2][step * kStepFragments + tile / 2 * kLanes + lane()];
#pragma unroll
        for (uint32_t half = 0; half < 2; ++half) {
          multiply(scores[tile][half], a[half], b.x, b.y);
          multiply(scores[tile + 1][half], a[half], b.z, b.w);
        }
      }
    }
  }
}

// The least among the four lanes that hold the same points.
__device__ float min_of_four_lanes(float value) {
  value = fminf(value, __shfl_xor_sync(kAllLanes, value, 1));
  return fminf(value, __shfl_xor_sync(kAllLanes, value, 2));
}

// A thread block takes a point for each thread, and one chunk. Neighbouring thread blocks take the same
// points, so that all but one of them find those in the L2 cache.
__global__ void __launch_bounds__(4 * kLanes, 2)
    candidates_kernel(PointsView points, const ScreeningError* point_errors, WideCentroids centroids,
                      Candidates candidates) {
  const uint32_t chunk = blockIdx.x % centroids.chunks();
  const size_t wanted = size_t{blockIdx.x / centroids.chunks()} * blockDim.x + warp_in_block() * kLanes;
  // A warp beyond the last point must still meet the others, so it repeats the work of the last.
  const size_t first = min(wanted, candidates.points - kLanes) + lane() / 4 * kPoints;
  const uint32_t t = lane() % 4;
  const uint32_t first_centroid = chunk * WideCentroids::kChunk + 32 * t;
  ScreeningError errors[kPoints];
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) errors[p] = point_errors[first + p];

  // The errors are taken off beforehand, so the scores end as lower bounds.
  Scores scores[kTiles][2];
  const auto score_of = [&](uint32_t p, uint32_t c) -> float& {
    return scores[c / 2][p / 2][p % 2 * 2 + c % 2];
  };
#pragma unroll
  for (uint32_t c = 0; c < 32; ++c) {
    const float constant = centroids.constants[first_centroid + c];
    const float factor = centroids.errors[first_centroid + c].factor;
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) score_of(p, c) = fmaf(-errors[p].factor, factor, constant);
  }
  const uint32_t stages = centroids.padded_d() / WideCentroids::kStage;
  multiply_chunk(points.point(first), points.d, stages,
                 reinterpret_cast<const uint4*>(centroids.halves) + size_t{chunk} * stages * kStageFragments,
                 scores);

  ScoreBounds bounds[kPoints];
#pragma unroll
  for (uint32_t c = 0; c < 32; ++c) {
    const ScreeningError error = centroids.errors[first_centroid + c];
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      bounds[p].lower = fminf(bounds[p].lower, score_of(p, c));
      bounds[p].upper =
          fminf(bounds[p].upper, fmaf(2, fmaf(errors[p].factor, error.factor, error.slack), score_of(p, c)));
    }
  }
  uint32_t masks[kPoints] = {};
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) {
    bounds[p] = {min_of_four_lanes(bounds[p].lower),
                 min_of_four_lanes(bounds[p].upper) + 2 * errors[p].slack};
    // A point that overflows half precision has no finite bound, and so keeps every centroid.
#pragma unroll
    for (uint32_t c = 0; c < 32; ++c) masks[p] |= score_of(p, c) > bounds[p].upper ? 0 : 1U << c;
    if (p == t) candidates.bounds[chunk * candidates.points + first + p] = bounds[p];
  }
  *reinterpret_cast<uint4*>(&candidates.masks[(chunk * kWords + t) * candidates.points + first]) = {
      masks[0], masks[1], masks[2], masks[3]};
}

// Goes through one point's candidates, in ascending order. A chunk's mask was made with that chunk's own
// upper bound, so it counts only if the chunk's lower bound is within that of all chunks.
class CandidateCursor {
 public:
  static constexpr uint32_t kNone = ~uint32_t{0};

  __device__ CandidateCursor(const Candidates& candidates, const WideCentroids& centroids, size_t position)
      : bounds_(candidates.bounds + position),
        masks_(candidates.masks + position),
        stride_(candidates.points),
        k_(centroids.k) {
    for (uint32_t chunk = 0; chunk < centroids.chunks(); ++chunk)
      upper_ = fminf(upper_, bounds_[chunk * stride_].upper);
  }

  __device__ uint32_t next() {
    while (bits_ == 0) {
      if (32 * next_word_ >= k_) return kNone;
      const bool skips_chunk =
          next_word_ % kWords == 0 && bounds_[next_word_ / kWords * stride_].lower > upper_;
      if (!skips_chunk) bits_ = masks_[next_word_ * stride_];
      next_word_ += skips_chunk ? kWords : 1;
    }
    const uint32_t c = 32 * (next_word_ - 1) + lowest_bit(bits_);
    bits_ &= bits_ - 1;
    return c < k_ ? c : kNone;
  }

 private:
  const ScoreBounds* bounds_;
  const uint32_t* masks_;
  size_t stride_;
  uint32_t k_;
  float upper_ = INFINITY;
  uint32_t next_word_ = 0;
  uint32_t bits_ = 0;
};

// The squared distances from a point to some centroids, in the order of operations of formulas.h.
template <uint32_t kCount>
__device__ void measure(const float* point, const WideCentroids& centroids, const uint32_t (&listed)[kCount],
                        float (&distances)[kCount]) {
#pragma unroll 2
  for (uint32_t first = 0; first < centroids.d; first += 4) {
    float x[4];
#pragma unroll
    for (uint32_t j = 0; j < 4; ++j) x[j] = first + j < centroids.d ? point[(first + j) * kBlockPoints] : 0;
#pragma unroll
    for (uint32_t i = 0; i < kCount; ++i) {
      float centroid[4] = {};  // a row is padded with zeros, which add nothing
      if (listed[i] != CandidateCursor::kNone)
        load_float4s(centroids.rows + size_t{listed[i]} * centroids.padded_d() + first, centroid);
#pragma unroll
      for (uint32_t j = 0; j < 4; ++j)
        distances[i] = fmaf(x[j] - centroid[j], x[j] - centroid[j], distances[i]);
    }
  }
}

// A lone candidate needs no distance. Several are measured four at a time, which share the loads of the
// point.
__device__ uint32_t nearest_candidate(const float* point, const WideCentroids& centroids,
                                      CandidateCursor cursor) {
  constexpr uint32_t kAtOnce = 4;
  uint32_t listed[kAtOnce];
  const auto list_more = [&] {
#pragma unroll
    for (uint32_t& c : listed) c = cursor.next();
  };
  list_more();
  uint32_t nearest = listed[0];
  if (listed[1] == CandidateCursor::kNone) return nearest;
  for (float least = INFINITY; listed[0] != CandidateCursor::kNone; list_more()) {
    float distances[kAtOnce] = {};
    measure(point, centroids, listed, distances);
#pragma unroll
    for (uint32_t i = 0; i < kAtOnce; ++i) {
      if (listed[i] == CandidateCursor::kNone || !(distances[i] < least)) continue;
      least = distances[i];
      nearest = listed[i];
    }
  }
  return nearest;
}

// In each round of a grid-stride loop, a lane labels one point.
__global__ void __launch_bounds__(LabelUpdater::kMaxWarps* kLanes, 4)
    choose_kernel(const DensePass pass, WideCentroids centroids, Candidates candidates) {
  LabelUpdater updater(pass);
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t first = warp_index() * kLanes; first < pass.points.n; first += stride) {
    const auto position = static_cast<uint32_t>(first + lane());
    const uint32_t from = pass.labels[position];
    uint32_t to = from;
    if (position < pass.points.n)  // the last block is padded with points that are not
      to = nearest_candidate(pass.points.point(position), centroids, {candidates, centroids, position});
    updater.relabel(position, from, to);
  }
  updater.finish();
}

}  // namespace

bool is_wide(const ModelView& centroids) {
  constexpr uint32_t kLeast = 48;  // below this, most of a stage or of a chunk would be padding
  return centroids.d >= kLeast && centroids.k >= kLeast && is_worth_screening(centroids);
}

void measure_point_errors(const Stream& stream, PointsView points, ScreeningError* errors) {
  launch<point_errors_kernel>(stream, "rounding points", points.blocks() * kBlockPoints, points, errors);
}

void pack_wide_centroids(const Stream& stream, const float* means, const WideCentroids& centroids) {
  launch<pack_centroids_kernel>(stream, "rounding centroids", size_t{centroids.padded_k()} * kLanes, means,
                                centroids);
}

void kmeans_wide(const Stream& stream, const DensePass& pass, const ScreeningError* point_errors,
                 const WideCentroids& centroids, Candidates candidates) {
  candidates.points = pass.points.blocks() * kBlockPoints;
  const size_t block = block_size_for<candidates_kernel>(stream);
  const size_t threads = (candidates.points + block - 1) / block * block * centroids.chunks();
  launch<candidates_kernel>(stream, "finding candidates", threads, pass.points, point_errors, centroids,
                            candidates);
  launch_relabelling<choose_kernel>(stream, 1, pass, centroids, candidates);
}

}  // namespace kstep::cuda
