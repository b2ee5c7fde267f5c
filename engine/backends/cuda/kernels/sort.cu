// CUB's radix sort. It has a file to itself, because it is slow to compile.
#include <cub/device/device_radix_sort.cuh>

#include "engine/backends/cuda/kernels.h"

namespace kstep::cuda {

void sort_by_key(const Stream& stream, SortBuffers& pairs, size_t count) {
  if (count == 0) return;
  cub::DoubleBuffer<uint32_t> keys(pairs.keys.get(), pairs.alternate_keys.reserve(count));
  cub::DoubleBuffer<uint32_t> values(pairs.values.get(), pairs.alternate_values.reserve(count));
  size_t bytes = 0;  // the first call only asks how much scratch memory the second needs
  check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys, values, count, 0, 32, stream.get()),
        "planning a sort");
  check(cub::DeviceRadixSort::SortPairs(pairs.scratch.reserve(bytes), bytes, keys, values, count, 0, 32,
                                        stream.get()),
        "sorting");
  if (keys.selector == 1) std::swap(pairs.keys, pairs.alternate_keys);
  if (values.selector == 1) std::swap(pairs.values, pairs.alternate_values);
}

}  // namespace kstep::cuda
