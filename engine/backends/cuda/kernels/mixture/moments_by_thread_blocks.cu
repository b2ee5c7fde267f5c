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
KSTEP_HD uint32_t rows_size(uint32_t d) { return tile_rows(d) * kSide * kStride; }

__device__ float2 load_float2(const float* from) { return *reinterpret_cast<const float2*>(from); }

// The shared memory besides the rows.
struct Round {
  PointQueue queue;  // here, since the moments leave no registers for it
  uint32_t waiting[PointQueue::kSize];
  uint32_t positions[kRoundPoints];
  alignas(16) float responsibilities[kRoundPoints];
  alignas(16) float assigned[kRoundPoints];  // 1 where the component is the likeliest
};

// Has one warp put the positions of the next round in place, and what is left of `queue`. Inlined, it would
// make the compiler spill the moments.
__device__ __noinline__ void take_points(PointQueue queue, Round& round) {
  uint32_t positions[kRoundPoints / kLanes];
  queue.take(positions);
#pragma unroll
  for (uint32_t p = 0; p < kRoundPoints / kLanes; ++p) round.positions[lane_point(p)] = positions[p];
  if (lane() == 0) round.queue = queue;
}

// Writes x - mean. Rows beyond d get zeros.
__device__ void gather(const PointsView& points, const float* record, uint32_t position, float* rows) {
  constexpr uint32_t kAtOnce = kMaxPanelHeight;
  const uint32_t p = threadIdx.x % kRoundPoints;
  const float* point = coordinates(points, position);
  for (uint32_t first = threadIdx.x / kRoundPoints * kAtOnce; first < points.d;
       first += kThreads / kRoundPoints * kAtOnce) {
    float x[kAtOnce], means[kAtOnce];
#pragma unroll
    for (uint32_t i = 0; i < kAtOnce; ++i)
      x[i] = first + i < points.d ? __ldg(point + size_t{first} * kBlockPoints + i * kBlockPoints) : 0;
    load_float4s(record + PanelsView::kMeanAt + first, means);
#pragma unroll
    for (uint32_t i = 0; i < kAtOnce; ++i) {
      if (i < kSide || first + kSide < points.d) rows[(first + i) * kStride + p] = x[i] - means[i];
    }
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
#pragma unroll 4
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

// A thread's share of the moments: a tile of 8 × 8 second moments, over some of the points. With T rows of
// tiles, tile (a, b) pairs the rows a, a + T, ... with the rows b, b + T, ... That way neighbouring threads
// read neighbouring rows, which lie in different banks. Where there are more threads than tiles, several
// *groups* of threads share the points. The last d + 2 threads also take one of the size, the mass and the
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
    const float* down = rows + a_ * kStride;
    const float* across = rows + b_ * kStride;
    // Two points at a time, since four would take more registers than there are.
#pragma unroll 1
    for (uint32_t p = group_ < groups_ ? 2 * group_ : kRoundPoints; p < kRoundPoints; p += 2 * groups_) {
      const float2 responsibilities = load_float2(round.responsibilities + p);
      float2 weighted[kSide];
#pragma unroll
      for (uint32_t i = 0; i < kSide; ++i) {
        const float2 y = load_float2(down + i * spacing + p);
        weighted[i] = {y.x * responsibilities.x, y.y * responsibilities.y};
      }
#pragma unroll
      for (uint32_t j = 0; j < kSide; ++j) {
        const float2 y = load_float2(across + j * spacing + p);
#pragma unroll
        for (uint32_t i = 0; i < kSide; ++i)
          seconds_[i][j] = fmaf(weighted[i].y, y.y, fmaf(weighted[i].x, y.x, seconds_[i][j]));
      }
    }
    if (entry() < TotalsLayout::second_moments_at(d_)) first_ += first_of_round(rows, round);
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
      for (uint32_t index = 0; index < kSide * kSide; ++index) {
        float& own = seconds_[index / kSide][index % kSide];
        tile(a_, b_)[index] = turn == 0 ? own : tile(a_, b_)[index] + own;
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
        add_without_waiting(moments[TotalsLayout::second_moments_at(d_) + triangle(i) + j],
                            tile(down % count, across % count)[down / count * kSide + across / count]);
      }
    }
    if (entry() < TotalsLayout::second_moments_at(d_)) add_without_waiting(moments[entry()], first_);
    first_ = 0;
  }

 private:
  // Which of the size, the mass and the first moments this thread takes. The last groups have the least else
  // to do.
  static __device__ uint32_t entry() { return kThreads - 1 - threadIdx.x; }

  // The size is Σ assigned, the mass Σ r, and a first moment Σ r y.
  __device__ float first_of_round(const float* rows, const Round& round) const {
    const bool is_moment = entry() >= TotalsLayout::kFirstMomentsAt;
    const float* weights = entry() == TotalsLayout::kSizeAt ? round.assigned : round.responsibilities;
    const float* row = rows + (is_moment ? entry() - TotalsLayout::kFirstMomentsAt : 0) * kStride;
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

// With kSharedRecord, the component's record follows the rows in shared memory. Otherwise it is read through
// the L1 cache, from which the points keep evicting it.
template <bool kSharedRecord>
__global__ void __launch_bounds__(kThreads, 2)
    thread_blocks_kernel(PointsView points, PanelsView panels, ScoreBuffers scores, PartialSums partials) {
  extern __shared__ __align__(16) float rows[];
  __shared__ Round round;
  const ComponentTask task(blockIdx.x, points, panels.model, scores, partials);
  if (task.is_empty()) return;
  if (warp_in_block() == 0) task.add_likelihood(partials);
  const PanelsView shape = known_shape<kMaxPanelHeight, true, false>(panels);
  const float* record = shape.record(task.c);
  if (kSharedRecord) {
    float* copy = rows + rows_size(points.d);
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < shape.record_size(); i += kThreads) copy[i] = record[i];
    record = copy;
  }
  ThreadMoments moments(points.d);

  if (warp_in_block() == kWarps - 1) take_points(task.points(round.waiting), round);
  for (uint32_t rounds = 1;; ++rounds) {
    __syncthreads();
    const bool is_last = round.queue.done();
    const uint32_t position = round.positions[threadIdx.x % kRoundPoints];
    gather(points, record, position, rows);
    __syncthreads();
    whiten(shape, record, rows);
    __syncthreads();
    if (warp_in_block() == kWarps - 1) take_points(round.queue, round);  // it has nothing else to do now
    if (threadIdx.x < kRoundPoints) {
      const PointSoftmax softmax = task.softmax_of(position);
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

// Whether a multiprocessor has room for so many thread blocks, each with `floats` of dynamic shared memory.
bool fits_shared_memory(size_t thread_blocks, size_t floats) {
  constexpr size_t kDriverBytes = 1024;  // for each thread block; most_shared_bytes allows for the first
  return thread_blocks * (floats * sizeof(float) + sizeof(Round) + kDriverBytes) <=
         most_shared_bytes() + kDriverBytes;
}

template <bool kSharedRecord>
void launch_thread_blocks(const Stream& stream, PointsView points, PanelsView panels,
                          const ScoreBuffers& scores, const PartialSums& partials) {
  constexpr auto kernel = thread_blocks_kernel<kSharedRecord>;
  const size_t floats = rows_size(points.d) + (kSharedRecord ? panels.record_size() : 0);
  allow_most_shared_memory<kernel>();
  launch_blocks<kernel>(stream, "taking an E-step", partials.count * panels.model.k, kThreads,
                        floats * sizeof(float), points, panels, scores, partials);
}

}  // namespace

bool suits_thread_blocks(const PanelsView& panels) {
  const uint32_t d = panels.model.d;
  return panels.full() && d > kMaxPanelHeight && triangle(tile_rows(d)) <= kThreads &&
         fits_shared_memory(1, rows_size(d));
}

void moments_by_thread_blocks(const Stream& stream, PointsView points, PanelsView panels,
                              const ScoreBuffers& scores, const PartialSums& partials) {
  const bool shares_record = fits_shared_memory(2, rows_size(points.d) + panels.record_size());
  (shares_record ? launch_thread_blocks<true> : launch_thread_blocks<false>)(stream, points, panels, scores,
                                                                             partials);
}

}  // namespace kstep::cuda
