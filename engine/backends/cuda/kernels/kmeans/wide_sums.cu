// The last kernel of wide k-means, which updates the sums for the points that changed label. See wide.h.
//
// All k × d sums would not fit into shared memory. So a thread block takes a few columns, and a part of the
// list.
#include "engine/backends/cuda/kernels/kmeans/shared_sums.cuh"
#include "engine/backends/cuda/kernels/kmeans/wide.h"

namespace kstep::cuda {
namespace {

// The columns that a thread block takes, of d and the count. An odd number spreads the clusters over the
// banks.
KSTEP_HD uint32_t width_for(const AtomicSums& sums) {
  const uint32_t most = (SharedSums::kMaxCells / sums.k - 1) | 1;
  return most < sums.d + 1 ? most : (sums.d + 1) | 1;
}
KSTEP_HD uint32_t column_groups(const AtomicSums& sums) { return sums.d / width_for(sums) + 1; }

// Only the GPU knows the length of the list, so the grid has a fixed size. A part has at least 2k points, or
// adding its cells to global memory would cost more than shared memory saves. So some thread blocks may have
// no part.
__global__ void __launch_bounds__(8 * kLanes, 4) sums_kernel(const DensePass pass, LabelChanges changes) {
  const uint32_t groups = column_groups(pass.sums);
  const uint32_t parts = gridDim.x / groups;
  const uint32_t count = *changes.count;
  const uint32_t length = max((count + parts - 1) / parts, max(2 * pass.sums.k, blockDim.x));
  const uint32_t begin = blockIdx.x / groups * length;
  if (begin >= count) return;
  if (thread_index() == 0) pass.sums.add_changed(count);

  const uint32_t d = pass.sums.d;
  const uint32_t width = width_for(pass.sums);
  const uint32_t first = blockIdx.x % groups * width;
  const SharedSums sums(pass.sums, first, width);
  for (uint32_t i = begin + threadIdx.x; i < min(begin + length, count); i += blockDim.x) {
    const LabelChange change = changes.list[i];
    sums.move_values(pass, change.position, change.from, change.to, first, min(first + width, d));
    if (first + width > d) sums.move_value(change.from, change.to, d, 1);
  }
  sums.finish();
}

}  // namespace

void move_changed_points(const Stream& stream, const DensePass& pass, const LabelChanges& changes) {
  const size_t shared = SharedSums::bytes_for(pass.sums.k, width_for(pass.sums));
  const size_t block = block_size_for<sums_kernel>(stream);
  const size_t groups = column_groups(pass.sums);
  const size_t parts = std::max(resident_threads<sums_kernel>(stream, shared) / block / groups,
                                (pass.points.n + SharedSums::kMaxPoints - 1) / SharedSums::kMaxPoints);
  launch_blocks<sums_kernel>(stream, "updating the sums", parts * groups, block, shared, pass, changes);
}

}  // namespace kstep::cuda
