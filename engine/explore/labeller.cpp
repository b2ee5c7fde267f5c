// The cluster, the distance and the responsibilities of single points.
#include "engine/explore/labeller.h"

#include <algorithm>

namespace kstep {

void Labeller::expect(uint64_t points, Backend& backend) {
  constexpr uint64_t kPassSpeedUp = 32;  // for each point, over the formulas
  if (points * kPassSpeedUp >= data_.n()) labels_ = backend.label(model_);
}

size_t Labeller::cluster(uint64_t point) const {
  if (!labels_.clusters.empty()) return labels_.clusters[point];
  return best_cluster(data_.float_point(point).data(), 1, packed_.view()).cluster;
}

double Labeller::distance(uint64_t point) const {
  return std::sqrt(squared_distance(data_.stored_point(point), model_.mean(cluster(point)))) * data_.unit();
}

double Labeller::probability(uint64_t point) const {
  if (!labels_.probabilities.empty()) return labels_.probabilities[point];
  return std::ranges::max(responsibilities(point));
}

std::vector<double> Labeller::responsibilities(uint64_t point) const {
  const ModelView view = packed_.view();
  const std::vector<float> x = data_.float_point(point);
  std::vector<float> scores(view.k);
  for (uint32_t c = 0; c < view.k; ++c) scores[c] = score(x.data(), 1, view, c);
  const float top = std::ranges::max(scores);
  std::vector<double> terms(view.k);
  double total = 0;
  for (uint32_t c = 0; c < view.k; ++c) {
    terms[c] = scores[c] == top ? 1 : softmax_term(scores[c], top, view);
    total += terms[c];
  }
  for (double& term : terms) term /= total;
  return terms;
}

}  // namespace kstep
