// The unit of work in the second half of an E-step: one component, and one slice of the points.
#pragma once

#include "engine/backends/cuda/kernels/mixture/point_queue.cuh"
#include "engine/backends/cuda/kernels/mixture/whitening.cuh"

namespace kstep::cuda {

class ComponentTask {
 public:
  // The tasks are numbered by slice, and within a slice by component.
  __device__ ComponentTask(size_t index, const PointsView& points, const ModelView& model,
                           const ScoreBuffers& scores, const PartialSums& partials)
      : c(index % model.k), model_(model), scores_(scores) {
    const WarpSlice slice(partials, points, index / model.k);
    moments = slice.sums + size_t{c} * model.moments_size();
    begin_word_ = slice.begin * kBlockPoints / kLanes;
    // score_dense has written the masks only as far as its last warp's points.
    end_word_ =
        min(slice.end * kBlockPoints, (points.n + kScoredPoints - 1) / kScoredPoints * kScoredPoints) /
        kLanes;
  }

  __device__ bool is_empty() const { return begin_word_ >= end_word_; }

  // The slice's points that the component may take responsibility for. `queue` has PointQueue::kSize.
  __device__ PointQueue points(uint32_t* queue) const {
    return {scores_.masks + c * scores_.mask_words, begin_word_, end_word_, queue};
  }

  // Has a warp add up the slice's part of the log-likelihood, which the task of component 0 does for all.
  __device__ void add_likelihood(const PartialSums& partials) const {
    if (c != 0 || is_empty()) return;
    constexpr uint32_t kWords = kScoredPoints / kLanes;  // of the mask, for each entry of `likelihoods`
    double2 sums{};
    for (uint32_t i = begin_word_ / kWords + lane(); i < end_word_ / kWords; i += kLanes)
      sums = {sums.x + scores_.likelihoods[i].x, sums.y + scores_.likelihoods[i].y};
    sums = {warp_sum(sums.x), warp_sum(sums.y)};
    if (lane() < 2)
      moments[TotalsLayout::likelihood_at(partials.size) + lane()] += lane() == 0 ? sums.x : sums.y;
  }

  // For kNoPoint, it is one that gives every component a responsibility of zero.
  __device__ PointSoftmax softmax_of(uint32_t position) const {
    return position != kNoPoint ? scores_.softmaxes[position] : PointSoftmax{INFINITY, 1, model_.k};
  }

  __device__ float responsibility(const PointSoftmax& softmax, float score) const {
    return model_.hard ? (softmax.cluster == c ? 1.0F : 0.0F)
                       : __fdividef(softmax_term(score, softmax.top, model_), softmax.total);
  }

  const uint32_t c;  // the component
  double* moments;   // its moments in the slice's partial sums; see TotalsLayout

 private:
  ModelView model_;
  ScoreBuffers scores_;
  uint32_t begin_word_, end_word_;  // of the mask
};

// For a total that no other thread adds to, so the order is fixed. Unlike +=, it does not wait for a load.
__device__ inline void add_without_waiting(double& total, double value) { atomicAdd(&total, value); }

}  // namespace kstep::cuda
