// The passes that need only each point's label. They are not on the path of an iteration, so each has a
// thread for each point, and takes direct differences. A thread beyond the last point must still call
// find_best_cluster.
#include "engine/backends/cuda/kernels/common/best_cluster.cuh"
#include "engine/backends/cuda/kernels/common/top_k.cuh"
#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {
namespace {

// Writes the label, and for a mixture that cluster's responsibility, at the point's id.
__global__ void __launch_bounds__(kMaxLabelThreads, kMinLabelThreadBlocks)
    labels_kernel(size_t first, PointsView points, ModelView model, uint16_t* clusters,
                  float* probabilities) {
  const size_t i = first + thread_index();
  const TopTwo top_two = find_best_cluster(points, i, i < points.n, model);
  if (i >= points.n) return;
  clusters[points.id(i)] = static_cast<uint16_t>(top_two.cluster);
  if (probabilities == nullptr) return;
  float total = 0;
  for (uint32_t c = 0; c < model.k; ++c) {
    total += softmax_term(score(points.point(i), kBlockPoints, model, c), top_two.top, model);
  }
  probabilities[points.id(i)] = 1 / total;
}

// Counts the point in the contingency table.
__global__ void __launch_bounds__(kMaxLabelThreads, kMinLabelThreadBlocks)
    cross_kernel(size_t first, PointsView points, ModelView a, ModelView b, uint32_t* counts) {
  const size_t i = first + thread_index();
  const bool real = i < points.n;
  const uint32_t cell =
      find_best_cluster(points, i, real, a).cluster * b.k + find_best_cluster(points, i, real, b).cluster;
  add_aggregated(counts, real ? cell : ~uint32_t{0}, real);
}

// With ids as keys, the top k are the first members. An id beyond the cutoff need not even be labelled.
__global__ void __launch_bounds__(kMaxLabelThreads, kMinLabelThreadBlocks)
    members_kernel(size_t first, PointsView points, size_t begin, size_t end, ModelView model, uint32_t c,
                   DeviceTopK top_k) {
  const size_t i = begin + first + thread_index();
  const bool wanted = i < end && points.id(i) < cutoff_of(top_k);
  if (find_best_cluster(points, i, wanted, model).cluster == c && wanted) offer(top_k, points.id(i));
}

}  // namespace

void label_points(const Stream& stream, PointsView points, ModelView model, uint16_t* clusters,
                  float* probabilities) {
  launch_in_parts<labels_kernel>(stream, "labelling points", {points.n, 2 * multiply_adds_of(model)}, points,
                                 model, clusters, probabilities);
}

void cross_labels(const Stream& stream, PointsView points, ModelView a, ModelView b, uint32_t* counts) {
  launch_in_parts<cross_kernel>(stream, "comparing labels",
                                {points.n, multiply_adds_of(a) + multiply_adds_of(b)}, points, a, b, counts);
}

void first_members(const Stream& stream, PointsView points, size_t first, size_t count, ModelView model,
                   uint32_t c, const DeviceTopK& top_k) {
  launch_in_parts<members_kernel>(stream, "finding a cluster's rows", {count, multiply_adds_of(model)},
                                  points, first, first + count, model, c, top_k);
}

}  // namespace kstep::cuda
