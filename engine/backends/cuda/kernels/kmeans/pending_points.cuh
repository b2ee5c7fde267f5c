// Collects the few points of a k-means pass that need more work than the rest.
#pragma once

#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {

// A quick test settles most points. Working on each of the others at once would leave most lanes idle. So
// their positions wait on a stack in shared memory, which belongs to one warp, until there is one for every
// lane.
class PendingPoints {
 public:
  static constexpr uint32_t kMaxWarps = 8;  // in a thread block

  // Called by the whole warp. Bit p of `bits` adds the position `first + p × spacing`.
  //
  // Whenever 32 points wait, and for the rest if this is the `last` call, the whole warp calls
  // resolve(position, real). `real` is false in a lane that only repeats another's position.
  template <typename Resolve>
  __device__ void add(uint32_t bits, uint32_t first, uint32_t spacing, bool last, const Resolve& resolve) {
    __shared__ uint32_t stacks[kMaxWarps][2 * kLanes];
    uint32_t* stack = stacks[warp_in_block()];
    for (uint32_t adding = kAllLanes; adding != 0; bits &= bits - 1) {
      adding = __ballot_sync(kAllLanes, bits != 0);
      if (bits != 0) stack[waiting_ + rank_among(adding)] = first + lowest_bit(bits) * spacing;
      waiting_ += __popc(adding);
      if (waiting_ < (last && adding == 0 ? 1 : kLanes)) continue;
      const uint32_t count = min(waiting_, kLanes);
      waiting_ -= count;
      __syncwarp();
      const uint32_t position = stack[waiting_ + min(lane(), count - 1)];
      __syncwarp();
      resolve(position, lane() < count);
    }
  }

 private:
  uint32_t waiting_ = 0;  // under 32 between calls
};

}  // namespace kstep::cuda
