// The first half of an E-step in any dimension. It scores every point under every component, but stores only
// each point's softmax normaliser, and a bit for each component that may take responsibility for it (see
// ScoreBuffers).
#include <array>

#include "engine/backends/cuda/kernels/mixture/whitening.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kPointsOfLane = kScoredPoints / kLanes;  // for each lane; see lane_point
constexpr uint32_t kMaxScoreWarps = 4;                      // in a thread block

// Until the last component has been scored, only the top so far is known, and the early components seem to
// matter to more points than they do. So the masks of these many wait for the end.
constexpr uint32_t kKeptComponents = 24;
// Their scores meanwhile, as the high halves of floats, rounded up.
using KeptScores = uint16_t[kKeptComponents][kLanes][kPointsOfLane];

// The online softmax (Milakov and Gimelshein, 2018) of a warp's 128 points. It keeps each point's highest
// score so far, and the sum of exp(score - top), which it rescales when the top rises.
class OnlineSoftmax {
 public:
  __device__ OnlineSoftmax(size_t index, const PointsView& points, const ModelView& model,
                           const ScoreBuffers& scores, KeptScores& kept)
      : index_(index),
        model_(model),
        scores_(scores),
        kept_(kept),
        count_(piece_length(points.n, index, kScoredPoints)) {}

  // Takes |y|² of the lane's points under component c; components come in ascending order.
  __device__ void add_component(uint32_t c, float log_norm, const float (&squares)[kPointsOfLane]) {
    float values[kPointsOfLane];
#pragma unroll
    for (uint32_t p = 0; p < kPointsOfLane; ++p) {
      PointSoftmax& point = points_[p];
      values[p] = fmaf(-0.5F, squares[p], log_norm);
      // exp(lower - higher) serves both cases: it is the new term, or it rescales the old total to a new top.
      const float ratio =
          model_.hard ? 0 : softmax_term(fminf(values[p], point.top), fmaxf(values[p], point.top), model_);
      point = values[p] > point.top ? PointSoftmax{values[p], fmaf(point.total, ratio, 1), c}
                                    : PointSoftmax{point.top, point.total + ratio, point.cluster};
    }
    if (c >= kKeptComponents) return write_mask(c, values);
#pragma unroll
    for (uint32_t p = 0; p < kPointsOfLane; ++p)
      kept_[c][lane()][p] = (__float_as_uint(values[p]) + (values[p] > 0 ? 0xFFFF : 0)) >> 16;
  }

  __device__ void finish() {
    float tops = 0;
    float product = 1;  // of the totals, so that one logarithm serves four points
#pragma unroll
    for (uint32_t p = 0; p < kPointsOfLane; ++p) {
      const bool real = lane_point(p) < count_;
      scores_.softmaxes[index_ * kScoredPoints + lane_point(p)] = points_[p];
      tops += real ? points_[p].top : 0;
      product *= real ? points_[p].total : 1;
    }
    const double2 sums{warp_sum(double{tops}), warp_sum(double{logf(product)})};
    if (lane() == 0) scores_.likelihoods[index_] = sums;

    for (uint32_t c = 0; c < min(model_.k, kKeptComponents); ++c) {
      float values[kPointsOfLane];
#pragma unroll
      for (uint32_t p = 0; p < kPointsOfLane; ++p)
        values[p] = __uint_as_float(uint32_t{kept_[c][lane()][p]} << 16);
      write_mask(c, values);
    }
  }

 private:
  // Sets c's bit for each point at which its score is within its cutoff of the top so far. A bit that is set
  // needlessly only costs time.
  __device__ void write_mask(uint32_t c, const float (&values)[kPointsOfLane]) const {
    const float cutoff = scores_.cutoffs[c];
    uint32_t masks[kPointsOfLane];
#pragma unroll
    for (uint32_t p = 0; p < kPointsOfLane; ++p) {
      masks[p] = __ballot_sync(
          kAllLanes, lane_point(p) < count_ && log2_ratio(values[p], points_[p].top, model_) >= -cutoff);
    }
    if (lane() == 0) *mask_of(c) = {masks[0], masks[1], masks[2], masks[3]};
  }

  // The four words of c's mask that belong to this warp's points.
  __device__ uint4* mask_of(uint32_t c) const {
    return reinterpret_cast<uint4*>(scores_.masks + c * scores_.mask_words) + index_;
  }

  size_t index_;  // of these points, among all runs of kScoredPoints
  ModelView model_;
  ScoreBuffers scores_;
  KeptScores& kept_;
  uint32_t count_;  // of the points that are not padding
  PointSoftmax points_[kPointsOfLane];
};

// For d ≤ 16. A warp takes 128 points, which stay in its registers, four in each lane. The components'
// records pass through shared memory one at a time, and each weight that a lane reads there serves four
// points.
template <uint32_t kHeight, bool kFull>
__global__ void __launch_bounds__(kMaxScoreWarps* kLanes, 3)
    one_panel_scores_kernel(PointsView points, PanelsView panels, ScoreBuffers scores) {
  __shared__ __align__(16) float records[kMaxScoreWarps][kOnePanelRecord<kHeight, kFull>];
  __shared__ __align__(8) KeptScores kept[kMaxScoreWarps];
  if (warp_index() * kScoredPoints >= points.n) return;
  const PanelsView shape = known_shape<kHeight, kFull, true>(panels);
  const float* first = points.point(warp_index() * kScoredPoints) + lane();
  float x[kHeight][kPointsOfLane];
#pragma unroll
  for (uint32_t j = 0; j < kHeight; ++j) {
#pragma unroll
    for (uint32_t p = 0; p < kPointsOfLane; ++p)
      x[j][p] = j < points.d ? first[j * kBlockPoints + p * kLanes] : 0;
  }

  OnlineSoftmax softmax(warp_index(), points, shape.model, scores, kept[warp_in_block()]);
  float* record = records[warp_in_block()];
  for (uint32_t c = 0; c < shape.model.k; ++c) {
    copy_to_shared(shape.record(c), shape.record_size(), record);
    float y[kPointsOfLane][kHeight], squares[kPointsOfLane];
    whiten_panel(
        shape, record, 0, [&](uint32_t j) { return x[j]; }, y);
#pragma unroll
    for (uint32_t p = 0; p < kPointsOfLane; ++p) squares[p] = add_squares(y[p], 0);
    softmax.add_component(c, record[PanelsView::kLogNormAt], squares);
  }
  softmax.finish();
}

// For larger d. The points do not fit into registers, so each panel reads them through the L1 cache. To keep
// them there, the warps of a thread block all take the same 128 points, and share out the components. The
// first warp then takes their scores in order.
template <uint32_t kHeight, bool kFull>
__global__ void __launch_bounds__(kMaxScoreWarps* kLanes, 3)
    scores_kernel(PointsView points, PanelsView panels, ScoreBuffers scores) {
  // Two sets, so that one barrier in a round is enough.
  __shared__ __align__(16) float results[2][kMaxScoreWarps][kScoredPoints];
  const PanelsView shape = known_shape<kHeight, kFull, false>(panels);
  // Until the softmax, a lane has four neighbouring points, so that one load fetches a column of them.
  const float* first = points.point(size_t{blockIdx.x} * kScoredPoints) + kPointsOfLane * lane();
  const auto x = [&](uint32_t j) {
    const float4 quad = *reinterpret_cast<const float4*>(first + size_t{j} * kBlockPoints);
    return std::array{quad.x, quad.y, quad.z, quad.w};
  };
  __shared__ __align__(8) KeptScores kept;
  OnlineSoftmax softmax(blockIdx.x, points, shape.model, scores, kept);
  const uint32_t warps = blockDim.x / kLanes;
  for (uint32_t base = 0; base < shape.model.k; base += warps) {
    const uint32_t own = base + warp_in_block();
    float y[kPointsOfLane][kHeight], squares[kPointsOfLane] = {};
    for (uint32_t row = 0; row < points.d && own < shape.model.k; row += kHeight) {
      whiten_panel(shape, shape.record(own), row, x, y);
#pragma unroll
      for (uint32_t p = 0; p < kPointsOfLane; ++p) squares[p] = add_squares(y[p], squares[p]);
    }
    auto& of_round = results[base / warps % 2];
    reinterpret_cast<float4*>(of_round[warp_in_block()])[lane()] = {squares[0], squares[1], squares[2],
                                                                    squares[3]};
    __syncthreads();
    for (uint32_t c = base; warp_in_block() == 0 && c < min(base + warps, shape.model.k); ++c) {
#pragma unroll
      for (uint32_t p = 0; p < kPointsOfLane; ++p) squares[p] = of_round[c - base][lane_point(p)];
      softmax.add_component(c, shape.record(c)[PanelsView::kLogNormAt], squares);
    }
  }
  if (warp_in_block() == 0) softmax.finish();
}

template <bool kFull>
void launch_scores(const Stream& stream, PointsView points, PanelsView panels, const ScoreBuffers& scores) {
  const char* const doing = "scoring points";
  const size_t runs = (points.n + kScoredPoints - 1) / kScoredPoints;
  if (points.d > panels.height) {
    launch_blocks<scores_kernel<kMaxPanelHeight, kFull>>(
        stream, doing, runs, std::min(panels.model.k, kMaxScoreWarps) * kLanes, 0, points, panels, scores);
  } else if (panels.height == kMinPanelHeight) {
    launch<one_panel_scores_kernel<kMinPanelHeight, kFull>>(stream, doing, runs * kLanes, points, panels,
                                                            scores);
  } else {
    launch<one_panel_scores_kernel<kMaxPanelHeight, kFull>>(stream, doing, runs * kLanes, points, panels,
                                                            scores);
  }
}

}  // namespace

void score_dense(const Stream& stream, PointsView points, PanelsView panels, const ScoreBuffers& scores) {
  (panels.full() ? launch_scores<true> : launch_scores<false>)(stream, points, panels, scores);
}

}  // namespace kstep::cuda
