// Owners of CUDA streams, and the check that turns a CUDA error into an exception.
#include "engine/cuda/runtime.h"

#include <fmt/core.h>

#include "engine/base/errors.h"

namespace kstep::cuda {

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  throw MachineError(fmt::format("CUDA failed while {}: {}. {}", doing, cudaGetErrorString(status),
                                 status == cudaErrorMemoryAllocation
                                     ? "Close other programs that use the card, or use --backend cpu."
                                     : "Run kstep doctor, or use --backend cpu."));
}

Stream::Stream(int block_size) : block_size_(block_size) {
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
}

Stream::~Stream() { cudaStreamDestroy(stream_); }

void Stream::wait() const { check(cudaStreamSynchronize(stream_), "running a pass"); }

}  // namespace kstep::cuda
