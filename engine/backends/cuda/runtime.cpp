// Owners of CUDA streams and memory, and the check that turns a CUDA error into an exception.
#include "engine/backends/cuda/runtime.h"

#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <mutex>
#include <utility>

#include "engine/backends/cuda/cuda.h"

namespace kstep::cuda {
namespace {

std::mutex usage_mutex;
MemoryUse usage;

// The state of the InjectedFailure, if there is one.
std::atomic<bool> injecting = false;
std::atomic<int64_t> calls_left = 0;

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, 0), "asking for the GPU's size");
  return value;
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (injecting && calls_left-- <= 0) {
    cudaDeviceSynchronize();  // so that no kernel is still using what the exception is about to free
    status = cudaErrorUnknown;
  }
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears the error, or the next launch would report it again
  const char* remedy =
      status == cudaErrorMemoryAllocation ? "Close other programs that use the GPU" : "Run kstep doctor";
  throw DeviceError(fmt::format("CUDA failed while {}: {}.", doing, cudaGetErrorString(status)),
                    fmt::format("{}, or use {}.", remedy, mention(Setting::backend, "cpu")));
}

InjectedFailure::InjectedFailure(int64_t calls_to_pass) {
  calls_left = calls_to_pass;
  injecting = true;
}

InjectedFailure::~InjectedFailure() { injecting = false; }

bool InjectedFailure::happened() const { return calls_left < 0; }

uint32_t multiprocessors() {
  static const int count = device_attribute(cudaDevAttrMultiProcessorCount);
  return count;
}

size_t most_shared_bytes() {
  static const int bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  return bytes;
}

size_t free_bytes() {
  size_t free = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return free;
}

std::vector<const void*>& all_kernels() {
  static std::vector<const void*> kernels;
  return kernels;
}

cudaFuncAttributes attributes_of(const void* kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  return attributes;
}

Memory allocate(size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocating device memory");
  const std::lock_guard lock(usage_mutex);
  usage.held += bytes;
  usage.peak = std::max(usage.peak, usage.held);
  return {memory, Release{bytes}};
}

void Release::operator()(void* memory) const {
  cudaFree(memory);
  const std::lock_guard lock(usage_mutex);
  usage.held -= bytes;
}

MemoryUse memory_use() {
  const std::lock_guard lock(usage_mutex);
  return std::exchange(usage, {usage.held, usage.held});
}

void* MappedBuffer::reserve(size_t bytes) {
  if (bytes > capacity_) {
    bytes = std::max<size_t>(bytes, 1 << 16);  // so that small passes never allocate again
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "allocating pinned memory");
    memory_.reset(memory);
    capacity_ = bytes;
  }
  return memory_.get();
}

ProfiledRange::ProfiledRange(const char* name) { nvtxRangePushA(name); }

ProfiledRange::~ProfiledRange() { nvtxRangePop(); }

Stream::Stream(int block_size) : block_size_(block_size) {
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
}

Stream::~Stream() { cudaStreamDestroy(stream_); }

void Stream::wait() const { check(cudaStreamSynchronize(stream_), "running a pass"); }

}  // namespace kstep::cuda
