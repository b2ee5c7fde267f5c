// The second half of an E-step in any dimension. A warp takes one component and one slice of the points. It
// gathers the points whose bits are set in that component's mask, scores them again, and adds up their
// moments.
//
// Most points matter to only a few components, so this does far less than n × k work, and gathering keeps all
// lanes busy. Only this warp adds to the component's moments in the slice's partial sums, so the order of
// additions is fixed.
#include "engine/backends/cuda/kernels/mixture/component_task.cuh"
#include "engine/backends/cuda/kernels/mixture/point_moments.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kMaxMomentWarps = 2;  // in a thread block
constexpr uint32_t kRoundsInFloat = 64;  // after so many, a lane adds its float sums to the doubles

// The points that a lane takes in one round, for d ≤ 16.
template <uint32_t kPoints, uint32_t kHeight>
struct LanePoints {
  // Returns false if the queue has no more.
  __device__ bool load(PointQueue& queue, const ComponentTask& task, const PointsView& points) {
    uint32_t positions[kPoints];
    const bool any = queue.take(positions);
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      softmaxes[p] = task.softmax_of(positions[p]);
#pragma unroll
      for (uint32_t j = 0; j < kHeight; ++j)
        x[j][p] = j < points.d ? __ldg(coordinates(points, positions[p]) + j * kBlockPoints) : 0;
    }
    return any;
  }

  float x[kHeight][kPoints];
  PointSoftmax softmaxes[kPoints];
};

// Adds the lanes' sums to the doubles. `sums` is laid out as the moments are, but with d padded to kHeight.
template <uint32_t kHeight, uint32_t kEntries>
__device__ void add_lane_sums(const float (&sums)[kEntries], const ModelView& model, double* moments) {
  constexpr uint32_t kSecondAt = TotalsLayout::second_moments_at(kHeight);
  constexpr uint32_t kPadded = (kEntries + kLanes - 1) / kLanes * kLanes;
  // 32 entries at a time, each lane gets the warp's total of one.
#pragma unroll
  for (uint32_t first = 0; first < kPadded; first += kLanes) {
    float some[kLanes];
#pragma unroll
    for (uint32_t i = 0; i < kLanes; ++i) some[i] = first + i < kEntries ? sums[first + i] : 0;
    const float total = reduce_scatter(some);
    const uint32_t entry = first + lane();
    const uint32_t slot = entry < kSecondAt ? entry : entry - (kHeight - model.d);
    const uint32_t end = entry < kSecondAt ? TotalsLayout::second_moments_at(model.d) : model.moments_size();
    if (slot < end) add_without_waiting(moments[slot], total);
  }
}

// For d ≤ 16. In each round a lane takes kPoints points, and adds their moments to sums in its own registers.
// Only every kRoundsInFloat rounds does the warp add those up across its lanes. A thread block is a single
// warp, since tasks differ greatly in length.
template <uint32_t kHeight, bool kFull, uint32_t kPoints>
__global__ void __launch_bounds__(kLanes)
    one_panel_moments_kernel(PointsView points, PanelsView panels, ScoreBuffers scores,
                             PartialSums partials) {
  constexpr uint32_t kEntries =
      TotalsLayout::second_moments_at(kHeight) + (kFull ? kHeight * (kHeight + 1) / 2 : kHeight);
  __shared__ __align__(16) float record[kOnePanelRecord<kHeight, kFull>];
  __shared__ uint32_t waiting[PointQueue::kSize];
  const ComponentTask task(blockIdx.x, points, panels.model, scores, partials);
  task.add_likelihood(partials);
  const PanelsView shape = known_shape<kHeight, kFull, true>(panels);
  copy_to_shared(shape.record(task.c), shape.record_size(), record);

  PointQueue queue = task.points(waiting);
  LanePoints<kPoints, kHeight> next;
  for (bool has_points = next.load(queue, task, points); has_points;) {
    float sums[kEntries] = {};
    for (uint32_t round = 0; round < kRoundsInFloat && has_points; ++round) {
      float y[kPoints][kHeight], assigned[kPoints], responsibilities[kPoints];
      whiten_panel(
          shape, record, 0, [&](uint32_t j) { return next.x[j]; }, y);
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        assigned[p] = next.softmaxes[p].cluster == task.c ? 1 : 0;
        responsibilities[p] =
            task.responsibility(next.softmaxes[p], score_from(record, add_squares(y[p], 0)));
      }
      has_points = next.load(queue, task, points);  // they arrive while the moments are added
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p)
        add_point_moments<kFull>(assigned[p], responsibilities[p], y[p], sums);
    }
    add_lane_sums<kHeight>(sums, panels.model, task.moments);
  }
}

// Adds the moments of the 32 points in a warp's tile of whitened offsets, which has rows of kOffsetsStride:
//
//                 point 0  point 1  ...  point 31
//   row 0           y₀       y₀     ...    y₀
//   row 1           y₁       y₁     ...    y₁
//   ...
//   row padded      r        r      ...    r           the responsibilities
//
// The tile was written with a lane for each point. Here a lane takes a coordinate j instead, keeps r yⱼ of
// all 32 points in registers, and takes its dot product with each row i ≥ j. So no sum has to cross lanes.
template <typename Sum, bool kFull>
__device__ void add_tile_moments(const float* y, uint32_t d, uint32_t padded, double* moments) {
  const auto row = [y](uint32_t i) { return y + i * kOffsetsStride; };
  const auto second_moment = [=](uint32_t i, uint32_t j) -> double& {
    return moments[TotalsLayout::second_moments_at(d) + triangle(i) + j];
  };
  for (uint32_t first = 0; first < d; first += kLanes) {
    const uint32_t j = min(first + lane(), d - 1);
    float responsibilities[kLanes], own[kLanes];
    load_float4s(row(padded), responsibilities);
    load_float4s(row(j), own);
    Sum weighted[kLanes];
    Sum sum = 0;
#pragma unroll
    for (uint32_t p = 0; p < kLanes; ++p) {
      weighted[p] = Sum{responsibilities[p]} * own[p];
      sum += weighted[p];
    }
    const auto dot = [&](const float(&other)[kLanes]) {
      Sum total = 0;
#pragma unroll
      for (uint32_t p = 0; p < kLanes; ++p) total = fma(weighted[p], Sum{other[p]}, total);
      return total;
    };
    const bool real = first + lane() < d;
    if (real) moments[TotalsLayout::kFirstMomentsAt + j] += sum;
    if (!kFull && real) moments[TotalsLayout::second_moments_at(d) + j] += dot(own);
    // The old totals of several rows are loaded together, so that their latencies overlap.
    constexpr uint32_t kRows = 8;
    for (uint32_t from = first; kFull && from < d; from += kRows) {
      const auto kept = [&](uint32_t i) { return real && i < d && j <= i; };
      double totals[kRows];
#pragma unroll
      for (uint32_t i = 0; i < kRows; ++i) totals[i] = kept(from + i) ? second_moment(from + i, j) : 0;
#pragma unroll
      for (uint32_t i = 0; i < kRows; ++i) {
        load_float4s(row(from + i), own);
        totals[i] += dot(own);
      }
#pragma unroll
      for (uint32_t i = 0; i < kRows; ++i) {
        if (kept(from + i)) second_moment(from + i, j) = totals[i];
      }
    }
  }
}

// For larger d, or sums in double. The moments do not fit into registers. So in each round a lane whitens one
// point into the warp's tile of offsets, and add_tile_moments adds the tile to the doubles.
template <typename Sum, bool kFull>
__global__ void __launch_bounds__(kMaxMomentWarps* kLanes, 6)
    moments_kernel(PointsView points, PanelsView panels, ScoreBuffers scores, float* spilled,
                   PartialSums partials) {
  extern __shared__ __align__(16) float shared_offsets[];
  __shared__ uint32_t waiting[kMaxMomentWarps][PointQueue::kSize];
  static_assert(sizeof waiting + kMaxMomentWarps * kMaxSharedOffsets * sizeof(float) <= kMaxSharedBytes);
  const ComponentTask task(warp_index(), points, panels.model, scores, partials);
  task.add_likelihood(partials);
  const PanelsView shape = known_shape<kMaxPanelHeight, kFull, false>(panels);
  const float* record = shape.record(task.c);
  const size_t size = offsets_size(shape);
  float* offsets =
      spilled != nullptr ? spilled + warp_index() * size : shared_offsets + warp_in_block() * size;

  PointQueue queue = task.points(waiting[warp_in_block()]);
  for (uint32_t position[1]; queue.take(position);) {
    const PointSoftmax softmax = task.softmax_of(position[0]);
    const float* point = coordinates(points, position[0]);
    const auto x = [&](uint32_t j) { return point + size_t{j} * kBlockPoints; };
    float squares = 0;
    for (uint32_t row = 0; row < points.d; row += kMaxPanelHeight) {
      float y[1][kMaxPanelHeight];
      whiten_panel(shape, record, row, x, y);
      squares = add_squares(y[0], squares);
#pragma unroll
      for (uint32_t i = 0; i < kMaxPanelHeight; ++i) offsets[(row + i) * kOffsetsStride + lane()] = y[0][i];
    }
    const float responsibility = task.responsibility(softmax, score_from(record, squares));
    offsets[shape.padded() * kOffsetsStride + lane()] = responsibility;
    const Sum assigned = __popc(__ballot_sync(kAllLanes, softmax.cluster == task.c));
    const Sum mass = warp_sum(Sum{responsibility});
    static_assert(TotalsLayout::kSizeAt == 0 && TotalsLayout::kMassAt == 1);
    if (lane() < 2) task.moments[lane()] += lane() == 0 ? assigned : mass;
    __syncwarp();
    add_tile_moments<Sum, kFull>(offsets, points.d, shape.padded(), task.moments);
  }
}

template <bool kFull>
void launch_moments(const Stream& stream, PointsView points, PanelsView panels, bool in_double,
                    const ScoreBuffers& scores, float* spilled, const PartialSums& partials) {
  const char* const doing = "taking an E-step";
  const size_t tasks = partials.count * panels.model.k;
  const size_t threads = tasks * kLanes;
  const size_t shared = spilled != nullptr ? 0 : kMaxMomentWarps * offsets_size(panels) * sizeof(float);
  if (in_double) {
    launch_with_shared<moments_kernel<double, kFull>>(stream, doing, threads, shared, points, panels, scores,
                                                      spilled, partials);
  } else if (points.d > panels.height) {
    launch_with_shared<moments_kernel<float, kFull>>(stream, doing, threads, shared, points, panels, scores,
                                                     spilled, partials);
  } else if (panels.height == kMinPanelHeight) {
    launch_blocks<one_panel_moments_kernel<kMinPanelHeight, kFull, 2>>(stream, doing, tasks, kLanes, 0,
                                                                       points, panels, scores, partials);
  } else {
    launch_blocks<one_panel_moments_kernel<kMaxPanelHeight, kFull, 1>>(stream, doing, tasks, kLanes, 0,
                                                                       points, panels, scores, partials);
  }
}

}  // namespace

void moments_dense(const Stream& stream, PointsView points, PanelsView panels, bool in_double,
                   const ScoreBuffers& scores, float* spilled, const PartialSums& partials) {
  (panels.full() ? launch_moments<true> : launch_moments<false>)(stream, points, panels, in_double, scores,
                                                                 spilled, partials);
}

}  // namespace kstep::cuda
