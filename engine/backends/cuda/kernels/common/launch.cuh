// Launches kernels, each with a name for errors and profiles.
//
// Every kernel divides its work among warps or single threads, and the warps of a thread block share nothing
// but integer sums and copies of the model. So the size of a thread block changes no result.
#pragma once

#include "engine/backends/cuda/kernels.h"

namespace kstep::cuda {

// A thread block's static and dynamic shared memory together, as every GPU grants it by default.
constexpr size_t kMaxSharedBytes = size_t{48} << 10;

// The stream's thread block size, or the largest that the kernel allows if that is smaller.
template <auto kernel>
int block_size_for(const Stream& stream) {
  static const int largest = [] {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
    return attributes.maxThreadsPerBlock;
  }();
  return std::min(stream.block_size(), largest);
}

// How many threads of a kernel the GPU runs at once.
template <auto kernel>
size_t resident_threads(const Stream& stream, size_t shared_bytes) {
  const int block = block_size_for<kernel>(stream);
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block, shared_bytes),
        "planning a pass");
  return size_t{multiprocessors()} * std::max(blocks, 1) * block;
}

// Starts `threads` threads, rounded up to whole thread blocks, each with `shared_bytes` of dynamic shared
// memory. `doing` names the launch in an error and in a profile.
template <auto kernel, typename... Arguments>
void launch_with_shared(const Stream& stream, const char* doing, size_t threads, size_t shared_bytes,
                        Arguments... arguments) {
  if (threads == 0) return;
  const ProfiledRange range(doing);
  const size_t block = block_size_for<kernel>(stream);
  kernel<<<(threads + block - 1) / block, block, shared_bytes, stream.get()>>>(arguments...);
  check(cudaGetLastError(), doing);
}

template <auto kernel, typename... Arguments>
void launch(const Stream& stream, const char* doing, size_t threads, Arguments... arguments) {
  launch_with_shared<kernel>(stream, doing, threads, 0, arguments...);
}

}  // namespace kstep::cuda
