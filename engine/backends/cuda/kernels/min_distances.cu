// Each point's gap: lowering it, adding the gaps up, and racing on them.
#include "engine/backends/cuda/kernels/warp.cuh"

namespace kstep::cuda {
namespace {

// The padding never has a gap, so it adds nothing and wins nothing.
__global__ void reset_kernel(PointsView points, float* min_distances) {
  const size_t i = thread_index();
  if (i < points.blocks() * kBlockPoints) min_distances[i] = i < points.n ? INFINITY : 0;
}

__global__ void lower_kernel(PointsView points, const float* centre, float* min_distances) {
  const size_t i = thread_index();
  if (i < points.n)
    min_distances[i] =
        fminf(min_distances[i], squared_distance(points.point(i), kBlockPoints, centre, points.d));
}

__global__ void measure_kernel(PointsView points, ModelView labelling, ModelView targets,
                               float* min_distances) {
  const size_t i = thread_index();
  if (i >= points.n) return;
  const float* mean = targets.mean(best_cluster(points.point(i), kBlockPoints, labelling).cluster);
  min_distances[i] = squared_distance(points.point(i), kBlockPoints, mean, points.d);
}

// Adds term(position, column) over this warp's points, into each column of its row.
template <typename Term>
__device__ void add_terms(const PointsView& points, const Rows& rows, const Term& term) {
  const WarpRow row(rows, points);
  for (size_t b = row.begin; b < row.end; ++b) {
    for (uint32_t column = 0; column < rows.size; ++column) {
      double sum = 0;
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p) sum += term(b * kBlockPoints + p * kLanes + lane(), column);
      sum = warp_sum(sum);
      if (lane() == 0) row.values[column] += sum;
    }
  }
}

__global__ void totals_kernel(PointsView points, const float* min_distances, ModelView candidates,
                              Rows rows) {
  add_terms(points, rows, [&](size_t i, uint32_t c) {
    return fminf(min_distances[i],
                 squared_distance(points.point(i), kBlockPoints, candidates.mean(c), points.d));
  });
}

__global__ void roots_kernel(PointsView points, const float* min_distances, Rows rows) {
  add_terms(points, rows, [&](size_t i, uint32_t) { return sqrtf(min_distances[i]); });
}

__global__ void race_kernel(PointsView points, const float* min_distances, WeightedSampler sampler,
                            Places places) {
  if (warp_index() >= points.blocks()) return;
  const uint64_t bar = bar_of(places);
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    const size_t i = warp_index() * kBlockPoints + p * kLanes + lane();
    const uint64_t rank = sampler.rank(min_distances[i], points.id(i), bar);
    if (rank < bar) offer(places, rank);
  }
}

}  // namespace

void reset_gaps(const Stream& stream, PointsView points, float* min_distances) {
  launch<reset_kernel>(stream, "clearing distances", points.blocks() * kBlockPoints, points, min_distances);
}

void lower_gaps(const Stream& stream, PointsView points, const float* centre, float* min_distances) {
  launch<lower_kernel>(stream, "measuring from a new centre", points.n, points, centre, min_distances);
}

void measure_gaps(const Stream& stream, PointsView points, ModelView labelling, ModelView targets,
                  float* min_distances) {
  launch<measure_kernel>(stream, "measuring from the means", points.n, points, labelling, targets,
                         min_distances);
}

void total_gaps_with(const Stream& stream, PointsView points, const float* min_distances,
                     ModelView candidates, const Rows& rows) {
  launch<totals_kernel>(stream, "comparing candidate centres", rows.count * kLanes, points, min_distances,
                        candidates, rows);
}

void total_gap_roots(const Stream& stream, PointsView points, const float* min_distances, const Rows& rows) {
  launch<roots_kernel>(stream, "adding distances", rows.count * kLanes, points, min_distances, rows);
}

void run_race(const Stream& stream, PointsView points, const float* min_distances, WeightedSampler sampler,
              const Places& places) {
  launch<race_kernel>(stream, "picking points", points.blocks() * kLanes, points, min_distances, sampler,
                      places);
}

}  // namespace kstep::cuda
