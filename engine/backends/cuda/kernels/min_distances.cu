// The kernels of MinDistances. `min_distances` has a float for each position, padding included.
#include "engine/backends/cuda/kernels/common/best_cluster.cuh"
#include "engine/backends/cuda/kernels/common/top_k.cuh"
#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {
namespace {

// A thread for each position. The padding gets a distance of zero, so it adds to no sum and is never picked.
__global__ void reset_kernel(PointsView points, float* min_distances) {
  const size_t i = thread_index();
  if (i < points.blocks() * kBlockPoints) min_distances[i] = i < points.n ? INFINITY : 0;
}

// Lowers each distance to that from `centroid`, with a thread for each point.
__global__ void lower_kernel(PointsView points, const float* centroid, float* min_distances) {
  const size_t i = thread_index();
  if (i < points.n)
    min_distances[i] =
        fminf(min_distances[i], squared_distance(points.point(i), kBlockPoints, centroid, points.d));
}

// Sets each distance to that from the point's own mean in `targets`, with a thread for each point.
__global__ void __launch_bounds__(kMaxLabelThreads, kMinLabelThreadBlocks)
    measure_kernel(size_t first, PointsView points, ModelView labelling, ModelView targets,
                   float* min_distances) {
  const size_t i = first + thread_index();
  const float* mean = targets.mean(find_best_cluster(points, i, i < points.n, labelling).cluster);
  if (i < points.n) min_distances[i] = squared_distance(points.point(i), kBlockPoints, mean, points.d);
}

// Adds term(p) over the points of one block to `total`, where p counts a lane's points.
template <typename Term>
__device__ void add_block(double& total, const Term& term) {
  double sum = 0;
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) sum += term(p);
  sum = warp_sum(sum);
  if (lane() == 0) total += sum;
}

// The squared distances from a lane's points of a block to the candidates from `first` on, in the order of
// operations of formulas.h. Each value that is loaded serves all the candidates. Any beyond the last repeat
// it.
template <uint32_t kCandidates>
__device__ void measure_block(const float* block, const ModelView& candidates, uint32_t first,
                              float (&distances)[kCandidates][kLanePoints]) {
#pragma unroll 2
  for (uint32_t j = 0; j < candidates.d; ++j) {
    float x[kLanePoints];
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) x[p] = block[j * kBlockPoints + lane_point(p)];
#pragma unroll
    for (uint32_t c = 0; c < kCandidates; ++c) {
      const float coordinate = candidates.mean(min(first + c, candidates.k - 1))[j];
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p)
        distances[c][p] = fmaf(x[p] - coordinate, x[p] - coordinate, distances[c][p]);
    }
  }
}

// Adds up what the distances would be with each candidate as a further centroid. A warp takes each slice.
__global__ void __launch_bounds__(4 * kLanes)
    totals_kernel(PointsView points, const float* min_distances, ModelView candidates, PartialSums partials) {
  constexpr uint32_t kAtOnce = 8;
  const WarpSlice slice(partials, points);
  for (size_t b = slice.begin; b < slice.end; ++b) {
    const float* least = min_distances + b * kBlockPoints;
    for (uint32_t first = 0; first < candidates.k; first += kAtOnce) {
      float distances[kAtOnce][kLanePoints] = {};
      measure_block(points.block(b), candidates, first, distances);
#pragma unroll
      for (uint32_t c = 0; c < kAtOnce; ++c) {
        if (first + c < candidates.k)
          add_block(slice.sums[first + c],
                    [&](uint32_t p) { return fminf(least[lane_point(p)], distances[c][p]); });
      }
    }
  }
}

// Adds up the square roots of the distances. A warp takes each slice.
__global__ void roots_kernel(PointsView points, const float* min_distances, PartialSums partials) {
  const WarpSlice slice(partials, points);
  for (size_t b = slice.begin; b < slice.end; ++b)
    add_block(slice.sums[0],
              [&](uint32_t p) { return sqrtf(min_distances[b * kBlockPoints + lane_point(p)]); });
}

// Offers each point's key to `top_k`, with a warp for each block. It reads the cutoff once: a stale one is
// only too high, and `offer` tests again.
__global__ void sample_kernel(PointsView points, const float* min_distances, WeightedSampler sampler,
                              DeviceTopK top_k) {
  if (warp_index() >= points.blocks()) return;
  const uint64_t cutoff = cutoff_of(top_k);
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    const size_t i = warp_index() * kBlockPoints + p * kLanes + lane();
    const uint64_t key = sampler.key(min_distances[i], points.id(i), cutoff);
    if (key < cutoff) offer(top_k, key);
  }
}

}  // namespace

void reset_distances(const Stream& stream, PointsView points, float* min_distances) {
  launch<reset_kernel>(stream, "clearing distances", points.blocks() * kBlockPoints, points, min_distances);
}

void lower_distances(const Stream& stream, PointsView points, const float* centroid, float* min_distances) {
  launch<lower_kernel>(stream, "measuring from a new centroid", points.n, points, centroid, min_distances);
}

void measure_distances(const Stream& stream, PointsView points, ModelView labelling, ModelView targets,
                       float* min_distances) {
  launch_in_parts<measure_kernel>(stream, "measuring from the means", {points.n, multiply_adds_of(labelling)},
                                  points, labelling, targets, min_distances);
}

void sum_distances_with(const Stream& stream, PointsView points, const float* min_distances,
                        ModelView candidates, const PartialSums& partials) {
  launch<totals_kernel>(stream, "comparing candidate centroids", partials.count * kLanes, points,
                        min_distances, candidates, partials);
}

void sum_distance_roots(const Stream& stream, PointsView points, const float* min_distances,
                        const PartialSums& partials) {
  launch<roots_kernel>(stream, "adding distances", partials.count * kLanes, points, min_distances, partials);
}

void sample_points(const Stream& stream, PointsView points, const float* min_distances,
                   WeightedSampler sampler, const DeviceTopK& top_k) {
  launch<sample_kernel>(stream, "picking points", points.blocks() * kLanes, points, min_distances, sampler,
                        top_k);
}

}  // namespace kstep::cuda
