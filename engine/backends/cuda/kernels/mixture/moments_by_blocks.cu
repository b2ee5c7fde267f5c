// The second half of an E-step, for full covariances of some tens of columns. It does what moments.cu does,
// but a whole thread block takes the component and the slice, so that all d² / 2 sums fit into its registers.
//
// In each round, the thread block gathers 128 of the component's points into shared memory, a row for each
// column. Two matrix products follow. The first whitens the rows in place, and the second adds their products
// with one another, weighted by the responsibilities.
#include "engine/backends/cuda/kernels/mixture/component_task.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kWarps = 8;
constexpr uint32_t kThreads = kWarps * kLanes;
constexpr uint32_t kRoundPoints = 128;          // in a round
constexpr uint32_t kQuads = kRoundPoints / 4;   // a *quad* is the four points that one load fetches
constexpr uint32_t kStride = kRoundPoints + 4;  // of the rows, with padding against bank conflicts
constexpr uint32_t kSide = 8;  // of a thread's tile of sums, and the rows that a warp whitens at once
constexpr uint32_t kTermsInFloat = 256;  // after so many, a thread's float sums are added to the doubles

KSTEP_HD uint32_t tile_rows(uint32_t d) { return (d + kSide - 1) / kSide; }
size_t rows_bytes(uint32_t d) { return size_t{tile_rows(d)} * kSide * kStride * sizeof(float); }

// The shared memory besides the rows.
struct Round {
  uint32_t queue[ComponentTask::kQueueSize];
  uint32_t positions[kRoundPoints];
  alignas(16) float responsibilities[kRoundPoints];
  alignas(16) float assigned[kRoundPoints];  // 1 where the component is the likeliest
  bool is_last;
};

// Writes x - mean. Rows beyond d repeat the last column, and meet weights of zero.
__device__ void gather(const PointsView& points, const float* record, const Round& round, float* rows) {
  const uint32_t p = threadIdx.x % kRoundPoints;
  const float* point = coordinates(points, round.positions[p]);
  for (uint32_t first = threadIdx.x / kRoundPoints * kSide; first < points.d;
       first += kThreads / kRoundPoints * kSide) {
    float x[kSide], means[kSide];
#pragma unroll
    for (uint32_t i = 0; i < kSide; ++i) x[i] = __ldg(point + min(first + i, points.d - 1) * kBlockPoints);
    load_float4s(record + PanelsView::kMeanAt + first, means);
#pragma unroll
    for (uint32_t i = 0; i < kSide; ++i) rows[(first + i) * kStride + p] = x[i] - means[i];
  }
}

// Replaces the rows by the whitened offsets, in the order of operations of formulas.h. A warp takes 8 rows,
// and a lane one quad of them. A row depends only on those above it, so the lowest go first.
__device__ void whiten(const PanelsView& shape, const float* record, float* rows) {
  const uint32_t count = tile_rows(shape.model.d);
  // Lower rows take longer. This order gives equal work to warps w and w + 4, which share a scheduler.
  const uint32_t turn = warp_in_block() < kWarps / 2 ? warp_in_block() : kWarps * 3 / 2 - 1 - warp_in_block();
  float* own = rows + 4 * lane();
  for (uint32_t done = 0; done < count; done += kWarps) {
    const bool has_rows = done + turn < count;
    const uint32_t first = (count - 1 - done - turn) * kSide;
    float y[kSide][4];
    if (has_rows) {
      float weights[kSide];
      load_float4s(record + shape.bias_at() + first, weights);
#pragma unroll
      for (uint32_t i = 0; i < 4 * kSide; ++i) y[i / 4][i % 4] = weights[i / 4];
      const float* column =
          record + shape.weights_at(first - first % kMaxPanelHeight) + first % kMaxPanelHeight;
#pragma unroll 2
      for (uint32_t j = 0; j < first + kSide; ++j, column += kMaxPanelHeight) {
        float offsets[4];
        load_float4s(own + j * kStride, offsets);
        load_float4s(column, weights);
#pragma unroll
        for (uint32_t i = 0; i < 4 * kSide; ++i)
          y[i / 4][i % 4] = fmaf(weights[i / 4], offsets[i % 4], y[i / 4][i % 4]);
      }
    }
    __syncthreads();
#pragma unroll
    for (uint32_t i = 0; has_rows && i < kSide; ++i)
      *reinterpret_cast<float4*>(own + (first + i) * kStride) = {y[i][0], y[i][1], y[i][2], y[i][3]};
  }
}

// A thread's share of the moments: a tile of 8 × 8 second moments, over some of the quads. With T rows of
// tiles, tile (a, b) pairs the rows a, a + T, ... with the rows b, b + T, ... That way neighbouring threads
// read neighbouring rows, which lie in different banks. Where there are more threads than tiles, several
// *groups* of threads share the quads. The first d + 2 threads also take one of the size, the mass and the
// first moments.
class ThreadMoments {
 public:
  __device__ explicit ThreadMoments(uint32_t d)
      : d_(d),
        groups_(min(kThreads / triangle(tile_rows(d)), kQuads)),
        group_(threadIdx.x / triangle(tile_rows(d))) {
    b_ = threadIdx.x % triangle(tile_rows(d));
    while (b_ > a_) b_ -= ++a_;
  }

  __device__ uint32_t rounds_in_float() const { return kTermsInFloat * groups_ / kRoundPoints; }

  __device__ void add(const float* rows, const Round& round) {
    const uint32_t spacing = tile_rows(d_) * kStride;
#pragma unroll 1
    for (uint32_t quad = group_ < groups_ ? group_ : kQuads; quad < kQuads; quad += groups_) {
      float responsibilities[4], weighted[kSide][4];
      load_float4s(round.responsibilities + 4 * quad, responsibilities);
#pragma unroll
      for (uint32_t i = 0; i < kSide; ++i) {
        load_float4s(rows + a_ * kStride + i * spacing + 4 * quad, weighted[i]);
#pragma unroll
        for (uint32_t p = 0; p < 4; ++p) weighted[i][p] *= responsibilities[p];
      }
#pragma unroll
      for (uint32_t j = 0; j < kSide; ++j) {
        float y[4];
        load_float4s(rows + b_ * kStride + j * spacing + 4 * quad, y);
#pragma unroll
        for (uint32_t i = 0; i < 4 * kSide; ++i)
          seconds_[i % kSide][j] = fmaf(weighted[i % kSide][i / kSide], y[i / kSide], seconds_[i % kSide][j]);
      }
    }
    if (threadIdx.x < TotalsLayout::second_moments_at(d_)) first_ += first_of_round(rows, round);
  }

  // Adds the sums to `moments`, and starts again from zero. The groups take turns to add theirs up in
  // `scratch`, so that the order is always the same.
  __device__ void flush(float* scratch, double* moments) {
    const auto tile = [&](uint32_t a, uint32_t b) {
      return scratch + (triangle(a) + b) * (kSide * kSide + 1);
    };
    for (uint32_t turn = 0; turn < groups_; ++turn) {
      __syncthreads();
      if (turn != group_) continue;
#pragma unroll
      for (uint32_t entry = 0; entry < kSide * kSide; ++entry) {
        float& own = seconds_[entry / kSide][entry % kSide];
        tile(a_, b_)[entry] = turn == 0 ? own : tile(a_, b_)[entry] + own;
        own = 0;
      }
    }
    __syncthreads();
    const uint32_t count = tile_rows(d_);
    for (uint32_t i = warp_in_block(); i < d_; i += kWarps) {
#pragma unroll 1
      for (uint32_t j = lane(); j <= i; j += kLanes) {
        const uint32_t down = i % count >= j % count ? i : j;  // only the tiles with a ≥ b exist
        const uint32_t across = i + j - down;
        moments[TotalsLayout::second_moments_at(d_) + triangle(i) + j] +=
            tile(down % count, across % count)[down / count * kSide + across / count];
      }
    }
    if (threadIdx.x < TotalsLayout::second_moments_at(d_)) moments[threadIdx.x] += first_;
    first_ = 0;
  }

 private:
  // The size is Σ assigned, the mass Σ r, and a first moment Σ r y.
  __device__ float first_of_round(const float* rows, const Round& round) const {
    const bool is_moment = threadIdx.x >= TotalsLayout::kFirstMomentsAt;
    const float* weights = threadIdx.x == TotalsLayout::kSizeAt ? round.assigned : round.responsibilities;
    const float* row = rows + (is_moment ? threadIdx.x - TotalsLayout::kFirstMomentsAt : 0) * kStride;
    float sums[4] = {};
#pragma unroll 4
    for (uint32_t quad = 0; quad < kQuads; ++quad) {
      float factors[4], y[4];
      load_float4s(weights + 4 * quad, factors);
      load_float4s(row + 4 * quad, y);
#pragma unroll
      for (uint32_t p = 0; p < 4; ++p) sums[p] = fmaf(factors[p], is_moment ? y[p] : 1, sums[p]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  uint32_t d_;
  uint32_t groups_;
  uint32_t group_;  // a thread beyond the last group has no tile
  uint32_t a_ = 0;
  uint32_t b_ = 0;
  float seconds_[kSide][kSide] = {};
  float first_ = 0;
};

__global__ void __launch_bounds__(kThreads, 2)
    blocks_kernel(PointsView points, PanelsView panels, ScoreBuffers scores, PartialSums partials) {
  extern __shared__ __align__(16) float rows[];
  __shared__ Round round;
  ComponentTask task(blockIdx.x, points, panels.model, scores, partials, round.queue);
  if (task.done()) return;
  if (warp_in_block() == 0) task.add_likelihood(scores, partials);
  const PanelsView shape = known_shape<kMaxPanelHeight, true, false>(panels);
  const float* record = shape.record(task.c);
  ThreadMoments moments(points.d);

  for (uint32_t rounds = 1;; ++rounds) {
    __syncthreads();
    if (warp_in_block() == 0) {  // only its copy of the task moves on
      uint32_t positions[kRoundPoints / kLanes];
      task.take(positions);
#pragma unroll
      for (uint32_t p = 0; p < kRoundPoints / kLanes; ++p) round.positions[lane_point(p)] = positions[p];
      if (lane() == 0) round.is_last = task.done();
    }
    __syncthreads();
    const bool is_last = round.is_last;
    const PointSoftmax softmax = task.softmax_of(round.positions[threadIdx.x % kRoundPoints]);
    gather(points, record, round, rows);
    __syncthreads();
    whiten(shape, record, rows);
    __syncthreads();
    if (threadIdx.x < kRoundPoints) {
      float squares = 0;
#pragma unroll 8
      for (uint32_t i = 0; i < points.d; ++i) {
        const float y = rows[i * kStride + threadIdx.x];
        squares = fmaf(y, y, squares);
      }
      round.responsibilities[threadIdx.x] = task.responsibility(softmax, score_from(record, squares));
      round.assigned[threadIdx.x] = softmax.cluster == task.c ? 1 : 0;
    }
    __syncthreads();
    moments.add(rows, round);
    if (is_last || rounds % moments.rounds_in_float() == 0) moments.flush(rows, task.moments);
    if (is_last) return;
  }
}

}  // namespace

bool suits_thread_blocks(const PanelsView& panels) {
  const uint32_t d = panels.model.d;
  return panels.full() && d > kMaxPanelHeight && triangle(tile_rows(d)) <= kThreads &&
         rows_bytes(d) + sizeof(Round) <= most_shared_bytes();
}

void moments_by_blocks(const Stream& stream, PointsView points, PanelsView panels, const ScoreBuffers& scores,
                       const PartialSums& partials) {
  allow_most_shared_memory<blocks_kernel>();
  launch_blocks<blocks_kernel>(stream, "taking an E-step", partials.count * panels.model.k, kThreads,
                               rows_bytes(points.d), points, panels, scores, partials);
}

}  // namespace kstep::cuda
