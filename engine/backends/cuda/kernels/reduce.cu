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

// Adds up one cell over all replicas, and zeroes it in each. kWidth lanes share the replicas.
template <uint32_t kWidth>
__device__ long long take_cell(const AtomicSums& sums, size_t cell) {
  unsigned long long sum = 0;
  unsigned long long* const first = sums.cells + cell;
#pragma unroll 8
  for (uint32_t replica = lane() % kWidth; replica < sums.replicas; replica += kWidth)
    sum += first[replica * sums.replica_size()];
  for (uint32_t replica = lane() % kWidth; replica < sums.replicas; replica += kWidth)
    first[replica * sums.replica_size()] = 0;
  return static_cast<long long>(warp_sum<kWidth>(sum));
}

// Each kWidth threads take one sum, one count, or the number of changes, in the order of ExactTotals. kWidth
// is 1 or a whole warp.
template <uint32_t kWidth>
__global__ void replicas_kernel(AtomicSums sums, ExactTotals totals) {
  const auto i = static_cast<uint32_t>(thread_index() / kWidth);
  const bool writes = lane() % kWidth == 0;
  if (i < sums.k * sums.d) {
    Fixed sum = 0;
#pragma unroll
    for (uint32_t digit = AtomicSums::kDigits; digit-- > 0;)
      sum = sum * (Fixed{1} << 32) + take_cell<kWidth>(sums, sums.sum_at(i / sums.d, i % sums.d, digit));
    const int64_t narrow =
        static_cast<int64_t>(sum) == sum ? static_cast<int64_t>(sum) : ExactTotals::kIsWide;
    if (writes) totals.sums[i] = narrow;
    if (writes && narrow == ExactTotals::kIsWide) totals.wide_sums[i] = sum;
  } else if (const uint32_t c = i - sums.k * sums.d; c <= sums.k) {
    const long long count = take_cell<kWidth>(sums, c < sums.k ? sums.cluster_at(c) : AtomicSums::kChangedAt);
    if (writes) (c < sums.k ? totals.counts[c] : *totals.changed) = count;
    if (writes && c == sums.k) sums.cells[AtomicSums::kBoundaryLeavesAt] = 0;
  }
}

}  // namespace

cudaError_t load_a_kernel(cudaFuncAttributes& attributes) {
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

void reduce_replicas(const Stream& stream, AtomicSums sums, ExactTotals totals) {
  // A warp for each total is quicker while they are few. Then the writes to the host, which it does not
  // coalesce, would take longer.
  const size_t count = size_t{sums.k} * (sums.d + 1) + 1;
  if (count <= 512)
    return launch<replicas_kernel<kLanes>>(stream, "adding partial sums", count * kLanes, sums, totals);
  launch<replicas_kernel<1>>(stream, "adding partial sums", count, sums, totals);
}

}  // namespace kstep::cuda
