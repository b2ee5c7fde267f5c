// The last kernels of a pass, which add up what its warps have left, always in the same order.
#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {
namespace {

constexpr size_t kRowsPerGroup = 32;

// The first of two levels: a thread takes one column of one group of rows, and leaves the sum in the group's
// first row. Neighbouring threads take neighbouring columns, so that loads coalesce.
__global__ void row_groups_kernel(PartialSums partials) {
  const size_t first = thread_index() / partials.size * kRowsPerGroup;
  if (first >= partials.count) return;
  double* column = partials.values + first * partials.size + thread_index() % partials.size;
  const uint32_t count = piece_length(partials.count, first / kRowsPerGroup, kRowsPerGroup);
  double sum = 0;
#pragma unroll
  for (uint32_t row = 0; row < kRowsPerGroup; ++row) sum += row < count ? column[row * partials.size] : 0;
  *column = sum;
}

// The second level: a warp takes one column, and adds the first rows of all groups.
__global__ void totals_by_warps_kernel(PartialSums partials, double* totals) {
  const size_t column = warp_index();
  if (column >= partials.size) return;
  double sum = 0;
#pragma unroll 4
  for (size_t row = lane() * kRowsPerGroup; row < partials.count; row += kLanes * kRowsPerGroup)
    sum += partials.values[row * partials.size + column];
  sum = warp_sum(sum);
  if (lane() == 0) totals[column] = sum;
}

// The same with a thread for each column, for when there are few groups.
__global__ void totals_by_threads_kernel(PartialSums partials, double* totals) {
  const size_t column = thread_index();
  if (column >= partials.size) return;
  double sum = 0;
  for (size_t row = 0; row < partials.count; row += kRowsPerGroup)
    sum += partials.values[row * partials.size + column];
  totals[column] = sum;
}

// A thread takes one cell, adds it up over all replicas, and zeroes it in each.
__global__ void replicas_kernel(AtomicSums sums, unsigned long long* totals) {
  const size_t cell = thread_index();
  if (cell >= sums.replica_size()) return;
  unsigned long long sum = 0;
#pragma unroll
  for (uint32_t replica = 0; replica < AtomicSums::kMaxReplicas; ++replica)
    sum += replica < sums.replicas ? sums.cells[replica * sums.replica_size() + cell] : 0;
  totals[cell] = sum;
  for (uint32_t replica = 0; replica < sums.replicas; ++replica)
    sums.cells[replica * sums.replica_size() + cell] = 0;
}

}  // namespace

cudaError_t load_a_kernel() {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, totals_by_warps_kernel);
  return cudaGetLastError();
}

void reduce_partial_sums(const Stream& stream, const PartialSums& partials, double* totals) {
  launch<row_groups_kernel>(stream, "adding partial sums",
                            (partials.count + kRowsPerGroup - 1) / kRowsPerGroup * partials.size, partials);
  if (partials.count > kLanes * kRowsPerGroup) {
    launch<totals_by_warps_kernel>(stream, "adding partial sums", partials.size * kLanes, partials, totals);
  } else {
    launch<totals_by_threads_kernel>(stream, "adding partial sums", partials.size, partials, totals);
  }
}

void reduce_replicas(const Stream& stream, AtomicSums sums, unsigned long long* totals) {
  launch<replicas_kernel>(stream, "adding partial sums", sums.replica_size(), sums, totals);
}

}  // namespace kstep::cuda
