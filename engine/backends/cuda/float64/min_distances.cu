// The kernels of MinDistances in double precision.
#include "engine/backends/cuda/float64/kernels.h"
#include "engine/backends/cuda/kernels/common/top_k.cuh"
#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda::doubles {
namespace {

__device__ double squared_distance_from(const double* mean, const Points& points, size_t i) {
  double sum = 0;
  for (uint32_t j = 0; j < points.d; ++j) {
    const double offset = points.point(i)[j * kBlockPoints] - mean[j];
    sum = fma(offset, offset, sum);
  }
  return sum;
}

// Makes every distance infinite, with a thread for each point.
__global__ void fill_kernel(uint64_t n, double* distances) {
  if (thread_index() < n) distances[thread_index()] = INFINITY;
}

// Does the work of `update_distances`, with a thread for each point.
__global__ void update_kernel(Points points, const uint16_t* labels, const double* means, double* distances) {
  const size_t i = thread_index();
  if (i >= points.n) return;
  distances[i] = labels == nullptr ? fmin(distances[i], squared_distance_from(means, points, i))
                                   : squared_distance_from(
                                         means + size_t{points.d} * (labels[i] & ~kChangedBit), points, i);
}

// Does the work of `sum_distances`, with a warp for each slice.
__global__ void sum_kernel(Points points, const double* distances, const double* candidates,
                           PartialSums partials) {
  const size_t length = partials.blocks_per_slice * kBlockPoints;
  const size_t begin = warp_index() * length;
  if (begin >= points.n) return;
  for (size_t c = 0; c < partials.size; ++c) {
    double sum = 0;
    for (size_t i = begin + lane(); i < min(begin + length, points.n); i += kLanes) {
      sum += candidates == nullptr
                 ? sqrt(distances[i])
                 : fmin(distances[i], squared_distance_from(candidates + c * points.d, points, i));
    }
    sum = warp_sum(sum);
    if (lane() == 0) partials.values[warp_index() * partials.size + c] = sum;
  }
}

// Offers each point's key to `top_k`, with a warp for each block. It reads the cutoff once: a stale one is
// only too high, and `offer` tests again.
__global__ void sample_kernel(uint64_t n, const double* distances, WeightedSampler sampler,
                              DeviceTopK top_k) {
  const uint64_t cutoff = cutoff_of(top_k);
  for (size_t i = warp_index() * kBlockPoints + lane(); i < min((warp_index() + 1) * kBlockPoints, n);
       i += kLanes) {
    const uint64_t key = sampler.key(static_cast<float>(distances[i]), static_cast<uint32_t>(i), cutoff);
    if (key < cutoff) offer(top_k, key);
  }
}

}  // namespace

void reset_distances(const Stream& stream, uint64_t n, double* distances) {
  launch<fill_kernel>(stream, "clearing distances", n, n, distances);
}

void update_distances(const Stream& stream, Points points, const uint16_t* labels, const double* means,
                      double* distances) {
  launch<update_kernel>(stream, "measuring distances", points.n, points, labels, means, distances);
}

void sum_distances(const Stream& stream, Points points, const double* distances, const double* candidates,
                   const PartialSums& partials) {
  launch<sum_kernel>(stream, "adding distances", partials.count * kLanes, points, distances, candidates,
                     partials);
}

void sample_points(const Stream& stream, uint64_t n, const double* distances, WeightedSampler sampler,
                   const DeviceTopK& top_k) {
  launch<sample_kernel>(stream, "picking points", blocks_for(n) * kLanes, n, distances, sampler, top_k);
}

}  // namespace kstep::cuda::doubles
