// Finds out whether there is a GPU that this build can run on.
#include <fmt/format.h>

#include "engine/backends/cuda/cuda.h"
#include "engine/backends/cuda/kernels.h"
#include "engine/base/text.h"

namespace kstep::cuda {
namespace {

// A driver that fails does not name its GPU. A probe with a name is reported to the user, and one without is
// not.
constexpr const char* kUnnamedGpu = "NVIDIA GPU";

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

Probe query_driver() {
  int driver = 0;
  int devices = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0)
    return {false, "", "no NVIDIA driver is loaded. If there is an NVIDIA GPU, install its driver."};
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaErrorInsufficientDriver) {
    return {
        false, kUnnamedGpu,
        fmt::format(
            "the NVIDIA driver supports CUDA {} and this build needs {}. Update the driver, or build with an "
            "older toolkit.",
            version_text(driver), version_text(CUDART_VERSION))};
  }
  cudaDeviceProp gpu{};
  if (status != cudaSuccess || cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) {
    return {false, status == cudaErrorNoDevice || status == cudaErrorStubLibrary ? "" : kUnnamedGpu,
            fmt::format("CUDA reports: {}. Check that nvidia-smi lists a GPU, and CUDA_VISIBLE_DEVICES.",
                        cudaGetErrorString(cudaGetLastError()))};
  }
  cudaFuncAttributes kernel{};
  if (const cudaError_t loaded = load_a_kernel(kernel); loaded != cudaSuccess) {
    return {false, gpu.name,
            fmt::format("this build cannot run on the {} (sm_{}{}): {}. kstep needs sm_75 or later, and a "
                        "build for it, which ./run makes.",
                        gpu.name, gpu.major, gpu.minor, cudaGetErrorString(loaded))};
  }
  return {true, gpu.name,
          fmt::format("sm_{}{}, {}, driver for CUDA {}, built with CUDA {}", gpu.major, gpu.minor,
                      in_bytes(gpu.totalGlobalMem), version_text(driver), version_text(CUDART_VERSION))};
}

}  // namespace

const Probe& probe() {
  static const Probe result = query_driver();
  return result;
}

}  // namespace kstep::cuda
