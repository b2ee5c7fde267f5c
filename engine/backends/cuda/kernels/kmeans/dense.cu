// The k-means assignment over every point, by direct differences.
#include "engine/backends/cuda/kernels/kmeans/nearest_centroid.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kDensePoints = 4;  // for each lane

// The labels of a lane's four points, packed as the label cache holds them: 16 bits each, the first lowest.
__device__ uint64_t pack_labels(const uint32_t (&labels)[kDensePoints]) {
  return uint64_t{labels[3] << 16 | labels[2]} << 32 | labels[1] << 16 | labels[0];
}

// In each round of a grid-stride loop, a warp labels 128 points. A lane takes four neighbours, so a column of
// them is one float4, and their cached labels are one 64-bit word. Late in a run few labels change, and one
// vote on those words then skips all work on the sums.
__global__ void __launch_bounds__(LabelUpdater::kMaxWarps* kLanes, 2) dense_kernel(const DensePass pass) {
  LabelUpdater updater(pass);
  const PointsView& points = pass.points;
  const size_t stride = grid_threads() * kDensePoints;
  for (size_t warp_first = warp_index() * kLanes * kDensePoints; warp_first < points.n;
       warp_first += stride) {
    if (warp_first + stride < points.n)
      prefetch_columns(points.point(warp_first + stride), kLanes * kDensePoints, points.d);
    const auto first = static_cast<uint32_t>(warp_first + lane() * kDensePoints);
    const auto cached = *reinterpret_cast<const uint64_t*>(pass.labels + first);
    const float* point = points.point(first);
    uint32_t labels[kDensePoints];
    find_nearest<8>(
        pass, [&](uint32_t j, float(&x)[kDensePoints]) { load_float4s(point + j * kBlockPoints, x); },
        labels);
    const uint64_t found = pack_labels(labels);
    if (!__any_sync(kAllLanes, found != cached)) continue;
#pragma unroll 1
    for (uint32_t p = 0; p < kDensePoints; ++p) {
      const auto from = static_cast<uint16_t>(cached >> 16 * p);
      updater.relabel(first + p, from, first + p < points.n ? static_cast<uint16_t>(found >> 16 * p) : from);
    }
  }
  updater.finish();
}

}  // namespace

std::vector<float> centroids_by_columns(const ModelView& centroids) {
  const uint32_t padded = padded_centroids(centroids.k);
  std::vector<float> values(size_t{padded} * centroids.d);
  for (size_t j = 0; j < centroids.d; ++j) {
    for (uint32_t c = 0; c < padded; ++c)
      values[j * padded + c] = centroids.mean(std::min(c, centroids.k - 1))[j];
  }
  return values;
}

void kmeans_dense(const Stream& stream, const DensePass& pass) {
  launch_relabelling<dense_kernel>(stream, kDensePoints, pass);
}

}  // namespace kstep::cuda
