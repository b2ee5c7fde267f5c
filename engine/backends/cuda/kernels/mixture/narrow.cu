// The whole E-step in one kernel, for a few columns without tiles.
#include "engine/backends/cuda/kernels/mixture/block_moments.cuh"

namespace kstep::cuda {
namespace {

struct AllComponents {
  template <typename Visit>
  __device__ void for_each(const Visit& visit) const {
#pragma unroll 1
    for (uint32_t c = 0; c < k; ++c) visit(c);
  }

  uint32_t k;
};

// A warp takes the blocks of one slice in turn.
template <uint32_t kColumns, bool kFull>
__global__ void __launch_bounds__(4 * kLanes, 4)
    narrow_kernel(PointsView points, ModelView model, PartialSums partials) {
  const WarpSlice slice(partials, points);
  if (slice.begin >= slice.end) return;
  // The model has this form already. Saying so lets the compiler fold the index arithmetic.
  model.form = kFull ? ModelView::Form::full : ModelView::Form::diagonal;
  WarpTotals<kColumns> totals(slice.sums, model);
  for (size_t b = slice.begin; b < slice.end; ++b) {
    if (b + 1 < slice.end) prefetch_block<kColumns>(points, b + 1);
    LaneFloats x[kColumns];
    load_block(points, b, x);
    add_block<float, false>(x, points.count_in(b), model, AllComponents{model.k}, totals);
  }
  totals.finish(partials);
}

}  // namespace

void moments_narrow(const Stream& stream, PointsView points, ModelView model, const PartialSums& partials) {
  with_narrow_columns(points.d, [&](auto columns) {
    const auto launcher = model.form == ModelView::Form::full
                              ? launch<narrow_kernel<columns(), true>, PointsView, ModelView, PartialSums>
                              : launch<narrow_kernel<columns(), false>, PointsView, ModelView, PartialSums>;
    launcher(stream, "taking an E-step", partials.count * kLanes, points, model, partials);
  });
}

}  // namespace kstep::cuda
