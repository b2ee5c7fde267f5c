// The second half of an E-step in any dimension. A warp takes one component and one slice of the points. It
// gathers the points whose bits are set in that component's mask, scores them again, and adds up their
// moments.
//
// Most points matter to only a few components, so this does far less than n × k work, and gathering keeps all
// lanes busy. Only this warp adds to the component's moments in the slice's partial sums, so it needs no
// atomics.
#include "engine/backends/cuda/kernels/mixture/component_task.cuh"
#include "engine/backends/cuda/kernels/mixture/point_moments.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kMaxMomentWarps = 2;  // in a thread block
constexpr uint32_t kRoundsInFloat = 64;  // after so many, a lane adds its float sums to the doubles

// For d ≤ 16. In each round a lane takes kPoints points, and adds their moments to sums in its own registers.
// Only every kRoundsInFloat rounds does the warp add those up across its lanes.
template <uint32_t kHeight, bool kFull, uint32_t kPoints>
__global__ void __launch_bounds__(kMaxMomentWarps* kLanes)
    one_panel_moments_kernel(PointsView points, PanelsView panels, ScoreBuffers scores,
                             PartialSums partials) {
  constexpr uint32_t kSecondAt = TotalsLayout::second_moments_at(kHeight);
  constexpr uint32_t kEntries = kSecondAt + (kFull ? kHeight * (kHeight + 1) / 2 : kHeight);
  __shared__ __align__(16) float records[kMaxMomentWarps][kOnePanelRecord<kHeight, kFull>];
  __shared__ uint32_t queues[kMaxMomentWarps][ComponentTask::kQueueSize];
  ComponentTask task(warp_index(), points, panels.model, scores, partials, queues[warp_in_block()]);
  task.add_likelihood(scores, partials);
  if (task.done()) return;
  const PanelsView shape = known_shape<kHeight, kFull, true>(panels);
  float* record = records[warp_in_block()];
  copy_to_shared(shape.record(task.c), shape.record_size(), record);

  while (!task.done()) {
    float sums[kEntries] = {};
    uint32_t positions[kPoints];
    for (uint32_t round = 0; round < kRoundsInFloat && task.take(positions); ++round) {
      float x[kPoints][kHeight], y[kPoints][kHeight];
      PointSoftmax softmaxes[kPoints];
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        softmaxes[p] = task.softmax_of(positions[p]);
#pragma unroll
        for (uint32_t j = 0; j < kHeight; ++j)
          x[p][j] = j < points.d ? coordinates(points, positions[p])[j * kBlockPoints] : 0;
      }
      whiten_panel(
          shape, record, 0, [&](uint32_t p, uint32_t j) { return x[p][j]; }, y);
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        const float score = score_from(record, add_squares(y[p], 0));
        add_point_moments<kFull>(softmaxes[p].cluster == task.c ? 1.0F : 0.0F,
                                 task.responsibility(softmaxes[p], score), y[p], sums);
      }
    }
    // 32 entries at a time, each lane gets the warp's total of one, and adds it to the doubles.
    constexpr uint32_t kPadded = (kEntries + kLanes - 1) / kLanes * kLanes;
#pragma unroll
    for (uint32_t first = 0; first < kPadded; first += kLanes) {
      float some[kLanes];
#pragma unroll
      for (uint32_t i = 0; i < kLanes; ++i) some[i] = first + i < kEntries ? sums[first + i] : 0;
      const float total = reduce_scatter(some);
      // `sums` is laid out as the moments are, but with d padded to kHeight. The padding is dropped here.
      const uint32_t entry = first + lane();
      const uint32_t slot = entry < kSecondAt ? entry : entry - (kHeight - points.d);
      const uint32_t end =
          entry < kSecondAt ? TotalsLayout::second_moments_at(points.d) : panels.model.moments_size();
      if (slot < end) task.moments[slot] += total;
    }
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
  __shared__ uint32_t queues[kMaxMomentWarps][ComponentTask::kQueueSize];
  static_assert(sizeof queues + kMaxMomentWarps * kMaxSharedOffsets * sizeof(float) <= kMaxSharedBytes);
  ComponentTask task(warp_index(), points, panels.model, scores, partials, queues[warp_in_block()]);
  task.add_likelihood(scores, partials);
  const PanelsView shape = known_shape<kMaxPanelHeight, kFull, false>(panels);
  const float* record = shape.record(task.c);
  const size_t size = offsets_size(shape);
  float* offsets =
      spilled != nullptr ? spilled + warp_index() * size : shared_offsets + warp_in_block() * size;

  for (uint32_t position[1]; task.take(position);) {
    const PointSoftmax softmax = task.softmax_of(position[0]);
    const float* point = coordinates(points, position[0]);
    const auto x = [&](uint32_t, uint32_t j) { return point[min(j, points.d - 1) * kBlockPoints]; };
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
  const size_t threads = partials.count * panels.model.k * kLanes;
  const size_t shared = spilled != nullptr ? 0 : kMaxMomentWarps * offsets_size(panels) * sizeof(float);
  if (in_double) {
    launch_with_shared<moments_kernel<double, kFull>>(stream, doing, threads, shared, points, panels, scores,
                                                      spilled, partials);
  } else if (points.d > panels.height) {
    launch_with_shared<moments_kernel<float, kFull>>(stream, doing, threads, shared, points, panels, scores,
                                                     spilled, partials);
  } else if (panels.height == kMinPanelHeight) {
    launch<one_panel_moments_kernel<kMinPanelHeight, kFull, 3>>(stream, doing, threads, points, panels,
                                                                scores, partials);
  } else {
    launch<one_panel_moments_kernel<kMaxPanelHeight, kFull, kFull ? 1 : 2>>(stream, doing, threads, points,
                                                                            panels, scores, partials);
  }
}

}  // namespace

void moments_dense(const Stream& stream, PointsView points, PanelsView panels, bool in_double,
                   const ScoreBuffers& scores, float* spilled, const PartialSums& partials) {
  (panels.full() ? launch_moments<true> : launch_moments<false>)(stream, points, panels, in_double, scores,
                                                                 spilled, partials);
}

}  // namespace kstep::cuda
