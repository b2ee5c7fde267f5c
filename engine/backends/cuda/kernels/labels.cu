// Each point's cluster: written out, crossed with that under another model, or looked for.
#include "engine/backends/cuda/kernels/warp.cuh"

namespace kstep::cuda {
namespace {

__global__ void labels_kernel(PointsView points, ModelView model, uint16_t* clusters, float* probabilities) {
  const size_t i = thread_index();
  if (i >= points.n) return;
  const TopTwo top_two = best_cluster(points.point(i), kBlockPoints, model);
  clusters[points.id(i)] = static_cast<uint16_t>(top_two.cluster);
  if (probabilities == nullptr) return;
  float total = 0;
  for (uint32_t c = 0; c < model.k; ++c) {
    total += share_of(score(points.point(i), kBlockPoints, model, c), top_two.top, model);
  }
  probabilities[points.id(i)] = 1 / total;
}

__global__ void cross_kernel(PointsView points, ModelView a, ModelView b, uint32_t* counts) {
  const size_t i = thread_index();
  uint32_t cell = ~uint32_t{0};
  if (i < points.n) {
    cell = best_cluster(points.point(i), kBlockPoints, a).cluster * b.k +
           best_cluster(points.point(i), kBlockPoints, b).cluster;
  }
  add_merged(counts, cell, i < points.n);
}

__global__ void members_kernel(PointsView points, size_t first, size_t count, ModelView model, uint32_t c,
                               Places places) {
  if (thread_index() >= count) return;
  const size_t i = first + thread_index();
  if (points.id(i) < bar_of(places) && best_cluster(points.point(i), kBlockPoints, model).cluster == c)
    offer(places, points.id(i));
}

}  // namespace

void label_points(const Stream& stream, PointsView points, ModelView model, uint16_t* clusters,
                  float* probabilities) {
  launch<labels_kernel>(stream, "labelling points", points.n, points, model, clusters, probabilities);
}

void cross_labels(const Stream& stream, PointsView points, ModelView a, ModelView b, uint32_t* counts) {
  launch<cross_kernel>(stream, "comparing labels", points.n, points, a, b, counts);
}

void first_members(const Stream& stream, PointsView points, size_t first, size_t count, ModelView model,
                   uint32_t c, const Places& places) {
  launch<members_kernel>(stream, "finding a cluster's rows", count, points, first, count, model, c, places);
}

}  // namespace kstep::cuda
