// Owners of CUDA streams and memory, and the check that turns a CUDA error into an exception.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

namespace kstep::cuda {

// Unless `status` is success, throws a DeviceError. `doing` completes "CUDA failed while ...".
void check(cudaError_t status, const char* doing);

// Lets tests simulate a GPU that fails, without harming the real one. While this exists, `check` lets
// `calls_to_pass` more calls through, on whichever thread, and then reports cudaErrorUnknown for every call.
// The CUDA calls themselves are still made, so a stream or memory that a "failed" one created is leaked.
// Only one may exist at a time.
class InjectedFailure {
 public:
  explicit InjectedFailure(int64_t calls_to_pass);
  ~InjectedFailure();
  InjectedFailure(const InjectedFailure&) = delete;
  InjectedFailure& operator=(const InjectedFailure&) = delete;

  // Whether any call has been failed yet.
  bool happened() const;
};

uint32_t multiprocessors();
size_t most_shared_bytes();  // that one thread block can be granted
size_t free_bytes();         // of the GPU's memory

// Every kernel that launch.cuh can launch.
std::vector<const void*>& all_kernels();
// This loads the kernel. If the build has no machine code for this GPU, the driver first compiles its file.
cudaFuncAttributes attributes_of(const void* kernel);

// Device memory that counts towards `memory_use`.
struct Release {
  size_t bytes;
  void operator()(void* memory) const;
};
using Memory = std::unique_ptr<void, Release>;
Memory allocate(size_t bytes);

// An NVTX range, which names the work of its scope in Nsight. It costs next to nothing without a profiler.
class ProfiledRange {
 public:
  explicit ProfiledRange(const char* name);
  ~ProfiledRange();
  ProfiledRange(const ProfiledRange&) = delete;
  ProfiledRange& operator=(const ProfiledRange&) = delete;
};

// A CUDA stream, and the block size that its kernels are launched with.
class Stream {
 public:
  explicit Stream(int block_size = 256);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  cudaStream_t get() const { return stream_; }
  int block_size() const { return block_size_; }
  void wait() const;

 private:
  cudaStream_t stream_ = nullptr;
  int block_size_;
};

// Device memory that only ever grows, because freeing stalls the whole device.
template <typename T>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(size_t count) { reserve(count); }

  T* get() const { return static_cast<T*>(memory_.get()); }

  // Growing loses the contents.
  T* reserve(size_t count) {
    if (count > capacity_) {
      memory_.reset();
      capacity_ = 0;
      memory_ = allocate(count * sizeof(T));
      capacity_ = count;
    }
    return get();
  }

  // Reserves `count` elements, and sets each of their bytes.
  T* fill_bytes(size_t count, int byte, const Stream& stream) {
    check(cudaMemsetAsync(reserve(count), byte, count * sizeof(T), stream.get()), "clearing device memory");
    return get();
  }

  // The host's values may change once this returns: a copy from pageable memory is staged first.
  T* upload(std::span<const T> values, const Stream& stream) {
    if (values.empty()) return get();
    check(cudaMemcpyAsync(reserve(values.size()), values.data(), values.size() * sizeof(T),
                          cudaMemcpyHostToDevice, stream.get()),
          "copying to the device");
    return get();
  }

  T* copy_from(const DeviceArray& other, size_t count, const Stream& stream) {
    check(cudaMemcpyAsync(reserve(count), other.get(), count * sizeof(T), cudaMemcpyDeviceToDevice,
                          stream.get()),
          "copying on the device");
    return get();
  }

  // Waits for the stream.
  std::vector<T> download(size_t count, const Stream& stream) const {
    std::vector<T> values(count);
    check(cudaMemcpyAsync(values.data(), get(), count * sizeof(T), cudaMemcpyDeviceToHost, stream.get()),
          "copying from the device");
    stream.wait();
    return values;
  }

 private:
  Memory memory_;
  size_t capacity_ = 0;
};

// Pinned host memory, which kernels can read and write, and from which copies are fastest.
class MappedBuffer {
 public:
  void* get() const { return memory_.get(); }
  // Growing loses the contents.
  void* reserve(size_t bytes);

 private:
  std::unique_ptr<void, cudaError_t (*)(void*)> memory_{nullptr, cudaFreeHost};
  size_t capacity_ = 0;
};

}  // namespace kstep::cuda
