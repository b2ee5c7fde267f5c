// The trial by which ./run learns whether nvcc can compile kstep's kind of code, and whether the GPU runs it.
// When the GPU does not, it prints the reason as the end of a sentence and exits with 1.
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <functional>
#include <span>
#include <string>

__global__ void do_nothing() {}

int main() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    std::puts("no NVIDIA driver is loaded.");
    return 1;
  }
  do_nothing<<<1, 1>>>();
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status == cudaSuccess) return 0;
  if (status == cudaErrorInsufficientDriver) {
    std::printf("the NVIDIA driver supports CUDA %d.%d and nvcc is of CUDA %d. Update the driver.\n",
                driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  } else {
    std::printf("the GPU did not run a trial kernel: %s.\n", cudaGetErrorString(status));
  }
  return 1;
}
