// Launches kernels, each with a name for errors and profiles.
//
// Nearly every kernel divides its work among warps or single threads, so that the size of a thread block
// changes no result. The others are launched with a size of their own.
#pragma once

#include "engine/backends/cuda/kernels.h"

namespace kstep::cuda {

// A thread block's static and dynamic shared memory together, as every GPU grants it by default.
constexpr size_t kMaxSharedBytes = size_t{48} << 10;

// Naming this for a kernel adds it to `all_kernels` when the program starts.
template <auto kernel>
inline const bool kIsListed = (all_kernels().push_back(reinterpret_cast<const void*>(kernel)), true);

// The stream's thread block size, or the largest that the kernel allows if that is smaller.
template <auto kernel>
int block_size_for(const Stream& stream) {
  static const int largest = attributes_of(reinterpret_cast<const void*>(kernel)).maxThreadsPerBlock;
  return std::min(stream.block_size(), largest);
}

// Lets a kernel's thread blocks have up to most_shared_bytes, in place of kMaxSharedBytes.
template <auto kernel>
void allow_most_shared_memory() {
  [[maybe_unused]] static const bool allowed = [] {
    const size_t dynamic =
        most_shared_bytes() - attributes_of(reinterpret_cast<const void*>(kernel)).sharedSizeBytes;
    check(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(dynamic)),
        "planning a pass");
    return true;
  }();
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

// Each thread block has `shared_bytes` of dynamic shared memory. `doing` names the launch in an error and in
// a profile.
template <auto kernel, typename... Arguments>
void launch_blocks(const Stream& stream, const char* doing, size_t blocks, size_t block_size,
                   size_t shared_bytes, Arguments... arguments) {
  static_cast<void>(kIsListed<kernel>);
  if (blocks == 0) return;
  const ProfiledRange range(doing);
  kernel<<<blocks, block_size, shared_bytes, stream.get()>>>(arguments...);
  check(cudaGetLastError(), doing);
}

// Starts `threads` threads, rounded up to whole thread blocks.
template <auto kernel, typename... Arguments>
void launch_with_shared(const Stream& stream, const char* doing, size_t threads, size_t shared_bytes,
                        Arguments... arguments) {
  const size_t block = block_size_for<kernel>(stream);
  launch_blocks<kernel>(stream, doing, (threads + block - 1) / block, block, shared_bytes, arguments...);
}

template <auto kernel, typename... Arguments>
void launch(const Stream& stream, const char* doing, size_t threads, Arguments... arguments) {
  launch_with_shared<kernel>(stream, doing, threads, 0, arguments...);
}

// Work whose length grows with the model.
struct LongWork {
  size_t threads;
  size_t multiply_adds;  // that one thread may do
  size_t shared_bytes = 0;
};

// Cuts the threads into several launches if one could take more than some tens of milliseconds. A GPU that
// drives a display ends a kernel that runs for a few seconds. The kernel's first argument is the number of
// threads in the launches before, which it adds to thread_index.
template <auto kernel, typename... Arguments>
void launch_in_parts(const Stream& stream, const char* doing, LongWork work, Arguments... arguments) {
  constexpr size_t kMultiplyAdds = size_t{1} << 30;  // for each multiprocessor in a launch
  const size_t block = block_size_for<kernel>(stream);
  const size_t blocks = std::max<size_t>(1, kMultiplyAdds / (work.multiply_adds + 1) / block);
  const size_t part = multiprocessors() * blocks * block;
  for (size_t first = 0; first < work.threads; first += part) {
    launch_with_shared<kernel>(stream, doing, std::min(part, work.threads - first), work.shared_bytes, first,
                               arguments...);
  }
}

// About as many as scoring one point under all clusters takes.
inline size_t multiply_adds_of(const ModelView& model) { return size_t{model.k} * model.record_size(); }

// Calls use(d) with d, which is at most kMaxNarrowColumns, as a std::integral_constant.
template <uint32_t kColumns = kMaxNarrowColumns, typename Use>
void with_narrow_columns(uint32_t d, const Use& use) {
  if (d == kColumns) return use(std::integral_constant<uint32_t, kColumns>());
  if constexpr (kColumns > 1) with_narrow_columns<kColumns - 1>(d, use);
}

}  // namespace kstep::cuda
