// The first half of an E-step in any dimension. It scores every point under every component, but stores only
// each point's softmax normaliser, and a bit for each component that may take responsibility for it (see
// ScoreBuffers).
#include "engine/backends/cuda/kernels/common/whitening.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kPoints = kScoredPoints / kLanes;  // for each lane; see lane_point
constexpr uint32_t kMaxWarps = 4;                     // in a thread block

// The online softmax (Milakov and Gimelshein, 2018) of a warp's 128 points. It keeps each point's highest
// score so far, and the sum of exp(score - top), which it rescales when the top rises. So no score has to be
// stored.
class OnlineSoftmax {
 public:
  __device__ OnlineSoftmax(const PointsView& points, const ModelView& model, const ScoreBuffers& scores)
      : model_(model), scores_(scores), count_(piece_length(points.n, warp_index(), kScoredPoints)) {}

  // Takes |y|² of the lane's points under component c; components come in ascending order. It sets c's mask
  // bit for each point at which c is not negligible beside the top so far.
  __device__ void add_component(uint32_t c, float log_norm, const float (&squares)[kPoints]) {
    uint32_t masks[kPoints];
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      PointSoftmax& point = points_[p];
      const float value = fmaf(-0.5F, squares[p], log_norm);
      // exp(lower - higher) serves both cases: it is the new term, or it rescales the old total to a new top.
      const float ratio =
          model_.hard ? 0 : softmax_term(fminf(value, point.top), fmaxf(value, point.top), model_);
      const bool is_top = value > point.top;
      masks[p] = __ballot_sync(kAllLanes, is_top || ratio > 0);
      if (is_top && ratio == 0) first_relevant_[p] = c;
      point = is_top ? PointSoftmax{value, fmaf(point.total, ratio, 1), c}
                     : PointSoftmax{point.top, point.total + ratio, point.cluster};
    }
    if (lane() == 0) *mask_of(c) = {masks[0], masks[1], masks[2], masks[3]};
  }

  // Writes the results. It also clears the mask bits of the padding, and those that were set before a
  // component came that made all earlier ones negligible. A bit that stays set needlessly only costs time.
  __device__ void finish() {
    float tops = 0;
    float product = 1;  // of the totals, so that one logarithm serves four points
    uint32_t clear_below = 0;
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      const bool real = lane_point(p) < count_;
      scores_.softmaxes[warp_index() * kScoredPoints + p * kLanes + lane()] = points_[p];
      tops += real ? points_[p].top : 0;
      product *= real ? points_[p].total : 1;
      if (!real) first_relevant_[p] = model_.k;
      clear_below = max(clear_below, first_relevant_[p]);
    }
    const double2 sums{warp_sum(double{tops}), warp_sum(double{logf(product)})};
    if (lane() == 0) scores_.likelihoods[warp_index()] = sums;

    __syncwarp();
    clear_below = ~warp_min(~clear_below);  // the warp's maximum
    for (uint32_t c = 0; c < clear_below; ++c) {
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        const uint32_t kept = __ballot_sync(kAllLanes, c >= first_relevant_[p]);
        // No other warp touches this word. The atomic is used because, unlike &=, it does not wait for a
        // load.
        if (lane() == 0 && kept != kAllLanes) atomicAnd(&mask_of(c)->x + p, kept);
      }
    }
  }

 private:
  // The four words of c's mask that belong to this warp's points.
  __device__ uint4* mask_of(uint32_t c) const {
    return reinterpret_cast<uint4*>(scores_.masks + c * scores_.mask_words) + warp_index();
  }

  ModelView model_;
  ScoreBuffers scores_;
  uint32_t count_;  // of the points that are not padding
  PointSoftmax points_[kPoints];
  uint32_t first_relevant_[kPoints] = {};  // all components before this one are negligible at the point
};

// For d ≤ 16. A warp takes 128 points, which stay in its registers, four in each lane. The components'
// records pass through shared memory one at a time, and each weight that a lane reads there serves four
// points.
template <uint32_t kHeight, bool kFull>
__global__ void __launch_bounds__(kMaxWarps* kLanes, 3)
    narrow_kernel(PointsView points, PanelsView panels, ScoreBuffers scores) {
  __shared__ __align__(16) float records[kMaxWarps][kNarrowRecord<kHeight, kFull>];
  if (warp_index() * kScoredPoints >= points.n) return;
  const PanelsView shape = known_shape<kHeight, kFull, true>(panels);
  const float* first = points.point(warp_index() * kScoredPoints) + lane();
  float x[kPoints][kHeight];
#pragma unroll
  for (uint32_t j = 0; j < kHeight; ++j) {
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) x[p][j] = j < points.d ? first[j * kBlockPoints + p * kLanes] : 0;
  }

  OnlineSoftmax softmax(points, shape.model, scores);
  float* record = records[warp_in_block()];
  for (uint32_t c = 0; c < shape.model.k; ++c) {
    copy_to_shared(shape.record(c), shape.record_size(), record);
    float y[kPoints][kHeight], squares[kPoints];
    whiten_panel(
        shape, record, 0, [&](uint32_t p, uint32_t j) { return x[p][j]; }, y);
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) squares[p] = add_squares(y[p], 0);
    softmax.add_component(c, record[PanelsView::kLogNormAt], squares);
  }
  softmax.finish();
}

// For larger d. The same, but the points do not fit into registers, so each panel reads them through the
// cache.
template <uint32_t kHeight, bool kFull>
__global__ void __launch_bounds__(kMaxWarps* kLanes, 3)
    wide_kernel(PointsView points, PanelsView panels, ScoreBuffers scores) {
  if (warp_index() * kScoredPoints >= points.n) return;
  const PanelsView shape = known_shape<kHeight, kFull, false>(panels);
  const float* first = points.point(warp_index() * kScoredPoints) + lane();
  const auto x = [&](uint32_t p, uint32_t j) {
    return first[min(j, points.d - 1) * kBlockPoints + p * kLanes];
  };
  OnlineSoftmax softmax(points, shape.model, scores);
  for (uint32_t c = 0; c < shape.model.k; ++c) {
    float y[kPoints][kHeight], squares[kPoints] = {};
    for (uint32_t row = 0; row < points.d; row += kHeight) {
      whiten_panel(shape, shape.record(c), row, x, y);
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) squares[p] = add_squares(y[p], squares[p]);
    }
    softmax.add_component(c, shape.record(c)[PanelsView::kLogNormAt], squares);
  }
  softmax.finish();
}

template <bool kFull>
void launch_scores(const Stream& stream, PointsView points, PanelsView panels, const ScoreBuffers& scores) {
  const auto launcher =
      points.d > panels.height
          ? launch<wide_kernel<kMaxPanelHeight, kFull>, PointsView, PanelsView, ScoreBuffers>
      : panels.height == 4 ? launch<narrow_kernel<4, kFull>, PointsView, PanelsView, ScoreBuffers>
      : panels.height == 8 ? launch<narrow_kernel<8, kFull>, PointsView, PanelsView, ScoreBuffers>
                           : launch<narrow_kernel<16, kFull>, PointsView, PanelsView, ScoreBuffers>;
  launcher(stream, "scoring points", (points.n + kScoredPoints - 1) / kScoredPoints * kLanes, points, panels,
           scores);
}

}  // namespace

void score_dense(const Stream& stream, PointsView points, PanelsView panels, const ScoreBuffers& scores) {
  (panels.full() ? launch_scores<true> : launch_scores<false>)(stream, points, panels, scores);
}

}  // namespace kstep::cuda
