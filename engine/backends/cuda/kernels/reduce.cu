// Ends a pass: adds up what its warps left, in a fixed order.
#include "engine/backends/cuda/kernels/warp.cuh"

namespace kstep::cuda {
namespace {

constexpr size_t kBundle = 32;  // rows

// Adds each bundle of rows into its first.
__global__ void bundles_kernel(Rows rows) {
  const size_t first = thread_index() / rows.size * kBundle;
  if (first >= rows.count) return;
  double* column = rows.values + first * rows.size + thread_index() % rows.size;
  const uint32_t count = piece_length(rows.count, first / kBundle, kBundle);
  double sum = 0;
#pragma unroll
  for (uint32_t row = 0; row < kBundle; ++row) sum += row < count ? column[row * rows.size] : 0;
  *column = sum;
}

// Adds up the bundles, a warp to each column.
__global__ void totals_kernel(Rows rows, double* totals) {
  const size_t column = warp_index();
  if (column >= rows.size) return;
  double sum = 0;
#pragma unroll 4
  for (size_t row = lane() * kBundle; row < rows.count; row += kLanes * kBundle)
    sum += rows.values[row * rows.size + column];
  sum = warp_sum(sum);
  if (lane() == 0) totals[column] = sum;
}

// The same with a thread to each column, for few bundles.
__global__ void few_totals_kernel(Rows rows, double* totals) {
  const size_t column = thread_index();
  if (column >= rows.size) return;
  double sum = 0;
  for (size_t row = 0; row < rows.count; row += kBundle) sum += rows.values[row * rows.size + column];
  totals[column] = sum;
}

__global__ void fold_kernel(Tally tally, unsigned long long* folded) {
  const size_t cell = thread_index();
  if (cell >= tally.copy_size()) return;
  unsigned long long sum = 0;
#pragma unroll
  for (uint32_t copy = 0; copy < Tally::kMostCopies; ++copy)
    sum += copy < tally.copies ? tally.cells[copy * tally.copy_size() + cell] : 0;
  folded[cell] = sum;
  for (uint32_t copy = 0; copy < tally.copies; ++copy) tally.cells[copy * tally.copy_size() + cell] = 0;
}

}  // namespace

cudaError_t load_a_kernel() {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, totals_kernel);
  return cudaGetLastError();
}

void add_rows(const Stream& stream, const Rows& rows, double* totals) {
  launch<bundles_kernel>(stream, "adding partial sums", (rows.count + kBundle - 1) / kBundle * rows.size,
                         rows);
  if (rows.count > kLanes * kBundle) {
    launch<totals_kernel>(stream, "adding partial sums", rows.size * kLanes, rows, totals);
  } else {
    launch<few_totals_kernel>(stream, "adding partial sums", rows.size, rows, totals);
  }
}

void fold_tally(const Stream& stream, Tally tally, unsigned long long* folded) {
  launch<fold_kernel>(stream, "adding partial sums", tally.copy_size(), tally, folded);
}

}  // namespace kstep::cuda
