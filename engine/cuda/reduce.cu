// Adds the warps' rows of doubles, in a fixed order.
#include "engine/cuda/warp.cuh"

namespace kstep::cuda {
namespace {

__global__ void add_rows_kernel(Rows rows, double* totals) {
  const size_t column = warp_index();
  if (column >= rows.size) return;
  double sum = 0;
#pragma unroll 8
  for (size_t row = lane(); row < rows.count; row += kLanes) sum += rows.values[row * rows.size + column];
  sum = warp_sum(sum);
  if (lane() == 0) totals[column] = sum;
}

}  // namespace

cudaError_t load_a_kernel() {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, add_rows_kernel);
  return cudaGetLastError();
}

void add_rows(const Stream& stream, const Rows& rows, double* totals) {
  launch<add_rows_kernel>(stream, "adding partial sums", rows.size * kLanes, rows, totals);
}

}  // namespace kstep::cuda
