// The first half of an E-step in any dimension: each point's top score, and which components may get a share.
#include "engine/backends/cuda/kernels/whitening.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kPoints = kScoredPoints / kLanes;  // lane l takes points l, l + 32, … of the warp's
constexpr uint32_t kMostWarps = 4;

// What the warp has learnt of its points from the components so far.
class Standings {
 public:
  __device__ Standings(const PointsView& points, const ModelView& model, const Sharing& sharing)
      : model_(model), sharing_(sharing), count_(piece_length(points.n, warp_index(), kScoredPoints)) {}

  // Marks the points at which c is in reach of the top so far.
  __device__ void enter(uint32_t c, float log_norm, const float (&squares)[kPoints]) {
    uint32_t marks[kPoints];
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      Lead& lead = leads_[p];
      const float value = fmaf(-0.5F, squares[p], log_norm);
      // One exponential keeps Σ exp(score - top) up, whichever of the two is higher.
      const float lesser = model_.hard ? 0 : share_of(fminf(value, lead.top), fmaxf(value, lead.top), model_);
      const bool wins = value > lead.top;
      marks[p] = __ballot_sync(kAllLanes, wins || lesser > 0);
      if (wins && lesser == 0) first_in_reach_[p] = c;
      lead = wins ? Lead{value, fmaf(lead.total, lesser, 1), c}
                  : Lead{lead.top, lead.total + lesser, lead.cluster};
    }
    if (lane() == 0) *marks_of(c) = {marks[0], marks[1], marks[2], marks[3]};
  }

  // Takes back the marks of the padding, and of components that a later one has left behind.
  __device__ void finish() {
    float tops = 0;
    float product = 1;
    uint32_t latest = 0;
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      const bool real = p * kLanes + lane() < count_;
      sharing_.leads[warp_index() * kScoredPoints + p * kLanes + lane()] = leads_[p];
      tops += real ? leads_[p].top : 0;
      product *= real ? leads_[p].total : 1;
      if (!real) first_in_reach_[p] = model_.k;
      latest = max(latest, first_in_reach_[p]);
    }
    const double2 sums{warp_sum(double{tops}), warp_sum(double{logf(product)})};
    if (lane() == 0) sharing_.objectives[warp_index()] = sums;

    __syncwarp();
    latest = ~warp_min(~latest);
    for (uint32_t c = 0; c < latest; ++c) {
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        const uint32_t kept = __ballot_sync(kAllLanes, c >= first_in_reach_[p]);
        if (lane() == 0 && kept != kAllLanes)
          atomicAnd(&marks_of(c)->x + p, kept);  // which waits for nothing
      }
    }
  }

 private:
  __device__ uint4* marks_of(uint32_t c) const {
    return reinterpret_cast<uint4*>(sharing_.marks + c * sharing_.words_each) + warp_index();
  }

  ModelView model_;
  Sharing sharing_;
  uint32_t count_;
  Lead leads_[kPoints];
  uint32_t first_in_reach_[kPoints] = {};
};

// With a single panel, the points stay in registers and each component passes through shared memory.
template <uint32_t kHeight, bool kFull>
__global__ void __launch_bounds__(kMostWarps* kLanes, 3)
    narrow_kernel(PointsView points, PanelsView panels, Sharing sharing) {
  __shared__ __align__(16) float records[kMostWarps][kNarrowRecord<kHeight, kFull>];
  if (warp_index() * kScoredPoints >= points.n) return;
  const PanelsView shape = known_shape<kHeight, kFull, true>(panels);
  const float* first = points.point(warp_index() * kScoredPoints) + lane();
  float x[kPoints][kHeight];
#pragma unroll
  for (uint32_t j = 0; j < kHeight; ++j) {
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) x[p][j] = j < points.d ? first[j * kBlockPoints + p * kLanes] : 0;
  }

  Standings standings(points, shape.model, sharing);
  float* record = records[warp_in_block()];
  for (uint32_t c = 0; c < shape.model.k; ++c) {
    stage(shape.record(c), shape.record_size(), record);
    float y[kPoints][kHeight], squares[kPoints];
    whiten_panel(
        shape, record, 0, [&](uint32_t p, uint32_t j) { return x[p][j]; }, y);
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) squares[p] = add_squares(y[p], 0);
    standings.enter(c, record[0], squares);
  }
  standings.finish();
}

template <uint32_t kHeight, bool kFull>
__global__ void __launch_bounds__(kMostWarps* kLanes, 3)
    wide_kernel(PointsView points, PanelsView panels, Sharing sharing) {
  if (warp_index() * kScoredPoints >= points.n) return;
  const PanelsView shape = known_shape<kHeight, kFull, false>(panels);
  const float* first = points.point(warp_index() * kScoredPoints) + lane();
  const auto x = [&](uint32_t p, uint32_t j) {
    return first[min(j, points.d - 1) * kBlockPoints + p * kLanes];
  };
  Standings standings(points, shape.model, sharing);
  for (uint32_t c = 0; c < shape.model.k; ++c) {
    float y[kPoints][kHeight], squares[kPoints] = {};
    for (uint32_t row = 0; row < points.d; row += kHeight) {
      whiten_panel(shape, shape.record(c), row, x, y);
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) squares[p] = add_squares(y[p], squares[p]);
    }
    standings.enter(c, shape.record(c)[0], squares);
  }
  standings.finish();
}

template <bool kFull>
void launch_scores(const Stream& stream, PointsView points, PanelsView panels, const Sharing& sharing) {
  const auto launcher =
      points.d > panels.height ? launch<wide_kernel<kTallestPanel, kFull>, PointsView, PanelsView, Sharing>
      : panels.height == 4     ? launch<narrow_kernel<4, kFull>, PointsView, PanelsView, Sharing>
      : panels.height == 8     ? launch<narrow_kernel<8, kFull>, PointsView, PanelsView, Sharing>
                               : launch<narrow_kernel<16, kFull>, PointsView, PanelsView, Sharing>;
  launcher(stream, "scoring points", (points.n + kScoredPoints - 1) / kScoredPoints * kLanes, points, panels,
           sharing);
}

}  // namespace

void score_dense(const Stream& stream, PointsView points, PanelsView panels, const Sharing& sharing) {
  (panels.full() ? launch_scores<true> : launch_scores<false>)(stream, points, panels, sharing);
}

}  // namespace kstep::cuda
