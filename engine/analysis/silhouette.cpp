// The silhouette: how much nearer a point is to its own cluster than to the next.
#include "engine/analysis/silhouette.h"

#include <algorithm>
#include <numeric>

#include "engine/base/parallel.h"
#include "engine/float32/packed_model.h"

namespace kstep {

size_t silhouette_rows(const Dataset& data) {
  return std::min<size_t>(data.n(), data.d() <= 64 ? 5000 : 2000);
}

std::optional<double> silhouette(const Model& model, const Dataset& data, Progress& progress) {
  const size_t count = silhouette_rows(data);
  const size_t d = data.d();
  const PackedModel packed(model, data);
  std::vector<double> points;
  std::vector<uint32_t> labels;
  std::vector<double> sizes(model.k());
  for (size_t i = 0; i < count; ++i) {
    const float* point = data.points().point(data.sample()[i * data.sample().size() / count]);
    for (size_t j = 0; j < d; ++j) points.push_back(point[j * kBlockPoints]);
    labels.push_back(judge(point, kBlockPoints, packed.view()).cluster);
    ++sizes[labels.back()];
  }
  const size_t occupied = sizes.size() - static_cast<size_t>(std::count(sizes.begin(), sizes.end(), 0.0));
  if (occupied < 2 || occupied == count) return std::nullopt;

  std::vector<double> widths(count);  // 0 for a point alone in its cluster
  parallel_for(count, [&](size_t i) {
    progress.check();
    if (sizes[labels[i]] == 1) return;
    std::vector<double> totals(sizes.size());
    for (size_t other = 0; other < count; ++other) {
      totals[labels[other]] += std::sqrt(squared_distance({&points[i * d], d}, {&points[other * d], d}));
    }
    const double own = totals[labels[i]] / (sizes[labels[i]] - 1);
    double next = INFINITY;
    for (size_t c = 0; c < sizes.size(); ++c) {
      if (c != labels[i] && sizes[c] > 0) next = std::min(next, totals[c] / sizes[c]);
    }
    widths[i] = next == own ? 0 : (next - own) / std::max(next, own);
  });
  return std::accumulate(widths.begin(), widths.end(), 0.0) / static_cast<double>(count);
}

}  // namespace kstep
