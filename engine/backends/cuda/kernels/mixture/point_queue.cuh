// Hands out the points whose bits are set in a mask.
#pragma once

#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {

constexpr uint32_t kNoPoint = ~uint32_t{0};

// Turns the set bits of some words of a mask into positions, in ascending order, for one warp. They pass
// through shared memory:
//
//   queue  | handed out | waiting | free |
//          0          taken_    queued_  kSize
class PointQueue {
 public:
  // Room for the points of 32 full mask words, after those that are left over from a round of up to 4 for
  // each lane.
  static constexpr uint32_t kSize = kLanes * kLanes + 4 * kLanes;

  PointQueue() = default;  // so that one can lie in shared memory
  __device__ PointQueue(const uint32_t* mask, uint32_t begin_word, uint32_t end_word, uint32_t* queue)
      : mask_(mask), queue_(queue), next_word_(begin_word), end_word_(end_word), queued_(0), taken_(0) {}

  __device__ bool done() const { return next_word_ >= end_word_ && taken_ == queued_; }

  // Hands each lane its next kPoints positions, or kNoPoint where they run out. Returns false if there was
  // none.
  template <uint32_t kPoints>
  __device__ bool take(uint32_t (&positions)[kPoints]) {
    static_assert((kPoints + kLanes) * kLanes <= kSize);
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

 private:
  // Moves the waiting positions to the front of the queue. Then it appends those of 32 mask words.
  template <uint32_t kPoints>
  __device__ void refill() {
    const uint32_t own_word = next_word_ + lane() < end_word_ ? mask_[next_word_ + lane()] : 0;
    queued_ -= taken_;
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      const uint32_t slot = lane_point(p);
      const uint32_t left = slot < queued_ ? queue_[taken_ + slot] : 0;
      __syncwarp();
      if (slot < queued_) queue_[slot] = left;
    }
    taken_ = 0;
#pragma unroll 8
    for (uint32_t i = 0; i < kLanes; ++i) {
      const uint32_t word = __shfl_sync(kAllLanes, own_word, i);
      if ((word >> lane() & 1) != 0) queue_[queued_ + rank_among(word)] = (next_word_ + i) * kLanes + lane();
      queued_ += __popc(word);
    }
    next_word_ += kLanes;
    __syncwarp();
  }

  const uint32_t* mask_;
  uint32_t* queue_;
  uint32_t next_word_, end_word_;  // the part of the mask that has not been queued yet
  uint32_t queued_;
  uint32_t taken_;
};

// A lane with kNoPoint reads point 0, so that it needs no branch. Its responsibility is zero.
__device__ inline const float* coordinates(const PointsView& points, uint32_t position) {
  return points.point(position != kNoPoint ? position : 0);
}

}  // namespace kstep::cuda
