// The one use of CUB, which is slow to compile.
#include <cub/device/device_radix_sort.cuh>

#include "engine/backends/cuda/kernels.h"

namespace kstep::cuda {

void sort_by_key(const Stream& stream, KeyedValues& pairs, size_t count) {
  if (count == 0) return;
  cub::DoubleBuffer<uint32_t> keys(pairs.keys.get(), pairs.spare_keys.reserve(count));
  cub::DoubleBuffer<uint32_t> values(pairs.values.get(), pairs.spare_values.reserve(count));
  size_t bytes = 0;
  check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys, values, count, 0, 32, stream.get()),
        "planning a sort");
  check(cub::DeviceRadixSort::SortPairs(pairs.scratch.reserve(bytes), bytes, keys, values, count, 0, 32,
                                        stream.get()),
        "sorting");
  if (keys.selector == 1) std::swap(pairs.keys, pairs.spare_keys);
  if (values.selector == 1) std::swap(pairs.values, pairs.spare_values);
}

}  // namespace kstep::cuda
