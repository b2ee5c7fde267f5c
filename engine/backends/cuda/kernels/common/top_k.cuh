// Selects the lowest keys from all threads of a kernel, without a lock.
#pragma once

#include "engine/backends/cuda/kernels.h"

namespace kstep::cuda {

// Only a key below this can still get in. The read is volatile, because other warps keep lowering it.
__device__ inline uint64_t cutoff_of(const DeviceTopK& top_k) {
  return static_cast<const volatile unsigned long long*>(top_k.keys)[top_k.count - 1];
}

// An insertion sort by atomicMin: each slot keeps the lower of two keys, and the higher goes on to the next.
// So the slots end up sorted, in whatever order the keys arrive. Reading a slot first avoids nearly all
// atomics.
__device__ inline void offer(const DeviceTopK& top_k, unsigned long long key) {
  if (key >= cutoff_of(top_k)) return;
  const volatile unsigned long long* current = top_k.keys;
  for (uint32_t slot = 0; slot < top_k.count && key != kNoKey; ++slot) {
    if (key < current[slot]) key = max(key, atomicMin(top_k.keys + slot, key));
  }
}

}  // namespace kstep::cuda
