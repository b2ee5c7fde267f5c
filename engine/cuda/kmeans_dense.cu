// The k-means assignment over every point. Only points whose label changed touch the sums.
#include "engine/cuda/warp.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kPoints = 4;   // neighbours that a thread loads as one float4
constexpr uint32_t kCentres = 8;  // measured at once, so that each load serves several

__device__ void find_nearest(const float* first, const ModelView& centres, uint32_t (&labels)[kPoints]) {
  float least[kPoints] = {INFINITY, INFINITY, INFINITY, INFINITY};
  for (uint32_t base = 0; base < centres.k; base += kCentres) {
    const float* rows[kCentres];
#pragma unroll
    for (uint32_t c = 0; c < kCentres; ++c)
      rows[c] = centres.values + size_t{min(base + c, centres.k - 1)} * centres.d;
    float sums[kCentres][kPoints] = {};
    for (uint32_t j = 0; j < centres.d; ++j) {
      const float4 loaded = *reinterpret_cast<const float4*>(first + j * kBlockPoints);
      const float x[kPoints] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
      for (uint32_t c = 0; c < kCentres; ++c) {
        const float centre = __ldg(rows[c] + j);
#pragma unroll
        for (uint32_t p = 0; p < kPoints; ++p) sums[c][p] = fmaf(x[p] - centre, x[p] - centre, sums[c][p]);
      }
    }
    // Past the end the last centre repeats, and a repeat never wins.
#pragma unroll
    for (uint32_t c = 0; c < kCentres; ++c) {
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        if (sums[c][p] < least[p]) labels[p] = base + c;
        least[p] = fminf(least[p], sums[c][p]);
      }
    }
  }
}

__global__ void dense_kernel(PointsView points, const float* quanta_per_unit, ModelView centres,
                             uint16_t* cache, Tally all) {
  const size_t first = thread_index() * kPoints;
  if (first >= points.blocks() * kBlockPoints) return;  // whole warps leave together
  uint32_t labels[kPoints] = {};
  find_nearest(points.point(first), centres, labels);

  const Tally tally = all.copy_for(warp_index());
  uint32_t changed = 0;
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) {
    if (first + p >= points.n || cache[first + p] == labels[p]) continue;
    const uint32_t from = cache[first + p];
    cache[first + p] = static_cast<uint16_t>(labels[p]);
    ++changed;
    tally.add_count(labels[p], 1);
    if (from != kUnlabelled) tally.add_count(from, -1);
    for (uint32_t j = 0; j < points.d; ++j) {
      const Fixed value = to_fixed(points.point(first + p)[j * kBlockPoints] * quanta_per_unit[j]);
      tally.add_sum(labels[p], j, value);
      if (from != kUnlabelled) tally.add_sum(from, j, value, -1);
    }
  }
  changed = warp_sum(changed);
  if (lane() == 0) tally.add_changed(changed);
}

}  // namespace

void kmeans_dense(const Stream& stream, PointsView points, const float* quanta_per_unit, ModelView centres,
                  uint16_t* labels, Tally tally) {
  launch<dense_kernel>(stream, "assigning points", points.blocks() * kBlockPoints / kPoints, points,
                       quanta_per_unit, centres, labels, tally);
}

}  // namespace kstep::cuda
