// The k-means assignment over every point, by direct differences.
#include "engine/backends/cuda/kernels/moves.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kPoints = 4;  // neighbours that a lane loads as one float4

__global__ void __launch_bounds__(kMovingWarps* kLanes, 2) dense_kernel(const DensePass pass) {
  Mover mover(pass);
  const PointsView& points = pass.points;
  const size_t stride = size_t{gridDim.x} * blockDim.x * kPoints;
  for (size_t task = warp_index() * kLanes * kPoints; task < points.n; task += stride) {
    if (task + stride < points.n) prefetch_columns(points.point(task + stride), kLanes * kPoints, points.d);
    const auto first = static_cast<uint32_t>(task + lane() * kPoints);
    const auto cached = *reinterpret_cast<const uint64_t*>(pass.labels + first);
    const float* point = points.point(first);
    uint32_t labels[kPoints];
    find_nearest<8>(
        pass, [&](uint32_t j, float(&x)[kPoints]) { load_quads(point + j * kBlockPoints, x); }, labels);
    const uint64_t found = uint64_t{labels[3] << 16 | labels[2]} << 32 | labels[1] << 16 | labels[0];
    if (!__any_sync(kAllLanes, found != cached)) continue;
#pragma unroll 1
    for (uint32_t p = 0; p < kPoints; ++p) {
      const auto from = static_cast<uint16_t>(cached >> 16 * p);
      mover.move(first + p, from, first + p < points.n ? static_cast<uint16_t>(found >> 16 * p) : from);
    }
  }
  mover.finish();
}

}  // namespace

std::vector<float> centres_by_columns(const ModelView& centres) {
  const uint32_t padded = padded_centres(centres.k);
  std::vector<float> values(size_t{padded} * centres.d);
  for (size_t j = 0; j < centres.d; ++j) {
    for (uint32_t c = 0; c < padded; ++c)
      values[j * padded + c] = centres.mean(std::min(c, centres.k - 1))[j];
  }
  return values;
}

void kmeans_dense(const Stream& stream, const DensePass& pass) {
  launch_movers<dense_kernel>(stream, kPoints, pass);
}

}  // namespace kstep::cuda
