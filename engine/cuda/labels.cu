// Each point's cluster, and its probability under a mixture, in the dataset's order.
#include "engine/cuda/warp.cuh"

namespace kstep::cuda {
namespace {

__global__ void labels_kernel(PointsView points, ModelView model, uint16_t* clusters, float* probabilities) {
  const size_t i = thread_index();
  if (i >= points.n) return;
  const Verdict verdict = judge(points.point(i), kBlockPoints, model);
  clusters[points.id(i)] = static_cast<uint16_t>(verdict.cluster);
  if (probabilities == nullptr) return;
  float total = 0;
  for (uint32_t c = 0; c < model.k; ++c) {
    total += share_of(score(points.point(i), kBlockPoints, model, c), verdict.top, model);
  }
  probabilities[points.id(i)] = 1 / total;
}

}  // namespace

void label_points(const Stream& stream, PointsView points, ModelView model, uint16_t* clusters,
                  float* probabilities) {
  launch<labels_kernel>(stream, "labelling points", points.n, points, model, clusters, probabilities);
}

}  // namespace kstep::cuda
