// Hands out the points that one component takes any responsibility for, in the second half of an E-step.
#pragma once

#include "engine/backends/cuda/kernels/mixture/whitening.cuh"

namespace kstep::cuda {

constexpr uint32_t kNoPoint = ~uint32_t{0};

// One component and one slice, for one warp. It turns the set bits of the mask into positions, in ascending
// order, through a queue in shared memory:
//
//   queue  | handed out | waiting | free |
//          0          taken_    queued_  kQueueSize
class ComponentTask {
 public:
  // Room for the points of 32 full mask words, after those that are left over from a round of up to 4 for
  // each lane.
  static constexpr uint32_t kQueueSize = kLanes * kLanes + 4 * kLanes;

  // The tasks are numbered by slice, and within a slice by component.
  __device__ ComponentTask(size_t index, const PointsView& points, const ModelView& model,
                           const ScoreBuffers& scores, const PartialSums& partials, uint32_t* queue)
      : c(index % model.k), model_(model), softmaxes_(scores.softmaxes), queue_(queue) {
    const WarpSlice slice(partials, points, index / model.k);
    moments = slice.sums + size_t{c} * model.moments_size();
    mask_ = scores.masks + c * scores.mask_words;
    next_word_ = slice.begin * kBlockPoints / kLanes;
    // score_dense has written the masks only as far as its last warp's points.
    end_word_ =
        min(slice.end * kBlockPoints, (points.n + kScoredPoints - 1) / kScoredPoints * kScoredPoints) /
        kLanes;
  }

  __device__ bool done() const { return next_word_ >= end_word_ && taken_ == queued_; }

  // Adds up the slice's part of the log-likelihood, which the task of component 0 does for all. It must come
  // before the first `take`.
  __device__ void add_likelihood(const ScoreBuffers& scores, const PartialSums& partials) const {
    if (c != 0 || done()) return;
    constexpr uint32_t kWords = kScoredPoints / kLanes;  // of the mask, for each entry of `likelihoods`
    double2 sums{};
    for (uint32_t i = next_word_ / kWords + lane(); i < end_word_ / kWords; i += kLanes)
      sums = {sums.x + scores.likelihoods[i].x, sums.y + scores.likelihoods[i].y};
    sums = {warp_sum(sums.x), warp_sum(sums.y)};
    if (lane() < 2)
      moments[TotalsLayout::likelihood_at(partials.size) + lane()] += lane() == 0 ? sums.x : sums.y;
  }

  // Hands each lane its next kPoints positions, or kNoPoint where they run out. Returns false if there was
  // none.
  template <uint32_t kPoints>
  __device__ bool take(uint32_t (&positions)[kPoints]) {
    static_assert((kPoints + kLanes) * kLanes <= kQueueSize);
    __syncwarp();
    while (queued_ - taken_ < kPoints * kLanes && next_word_ < end_word_) refill<kPoints>();
    const uint32_t count = min(queued_ - taken_, kPoints * kLanes);
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      const uint32_t slot = lane_point(p);
      positions[p] = slot < count ? queue_[taken_ + slot] : kNoPoint;
    }
    taken_ += count;
    return count > 0;
  }

  // For kNoPoint, it is one that gives every component a responsibility of zero.
  __device__ PointSoftmax softmax_of(uint32_t position) const {
    return position != kNoPoint ? softmaxes_[position] : PointSoftmax{INFINITY, 1, model_.k};
  }

  __device__ float responsibility(const PointSoftmax& softmax, float score) const {
    return model_.hard ? (softmax.cluster == c ? 1.0F : 0.0F)
                       : __fdividef(softmax_term(score, softmax.top, model_), softmax.total);
  }

  const uint32_t c;  // the component
  double* moments;   // its moments in the slice's partial sums; see TotalsLayout

 private:
  // Moves the waiting positions to the front of the queue. Then each lane appends those of one mask word.
  template <uint32_t kPoints>
  __device__ void refill() {
    uint32_t word = next_word_ + lane() < end_word_ ? mask_[next_word_ + lane()] : 0;
    queued_ -= taken_;
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      const uint32_t slot = lane_point(p);
      const uint32_t left = slot < queued_ ? queue_[taken_ + slot] : 0;
      __syncwarp();
      if (slot < queued_) queue_[slot] = left;
    }
    taken_ = 0;
    // A prefix sum over the lanes tells each where its positions end.
    uint32_t end = __popc(word);
#pragma unroll
    for (uint32_t step = 1; step < kLanes; step *= 2) {
      const uint32_t earlier = __shfl_up_sync(kAllLanes, end, step);
      end += lane() >= step ? earlier : 0;
    }
    // Each lane starts at a different bit. Otherwise, with full words, all lanes would write to the same
    // bank.
    uint32_t* own = queue_ + queued_ + end - __popc(word);
#pragma unroll 1
    for (uint32_t turn = 0; turn < kLanes; ++turn) {
      const uint32_t bit = (turn + lane()) % kLanes;
      if ((word >> bit & 1) != 0)
        own[__popc(word & ((1U << bit) - 1))] = (next_word_ + lane()) * kLanes + bit;
    }
    queued_ += __shfl_sync(kAllLanes, end, kLanes - 1);
    next_word_ += kLanes;
    __syncwarp();
  }

  ModelView model_;
  const PointSoftmax* softmaxes_;
  const uint32_t* mask_;
  uint32_t* queue_;
  uint32_t next_word_, end_word_;  // the part of the mask that has not been queued yet
  uint32_t queued_ = 0;
  uint32_t taken_ = 0;
};

// A lane with kNoPoint reads point 0, so that it needs no branch. Its responsibility is zero.
__device__ inline const float* coordinates(const PointsView& points, uint32_t position) {
  return points.point(position != kNoPoint ? position : 0);
}

}  // namespace kstep::cuda
