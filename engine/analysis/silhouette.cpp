// The silhouette: how much nearer a point is to its own cluster than to the next.
#include "engine/analysis/silhouette.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/parallel.h"
#include "engine/cluster/model.h"

namespace kstep {
namespace {

struct Sample {
  std::vector<double> points;  // by rows
  std::vector<uint16_t> labels;
  std::vector<uint64_t> taken;  // from each cluster
};

// Evenly spaced members of each cluster: its share of `rows`, but never so few that it has no shape.
Sample sample_clusters(std::span<const uint16_t> labels, const std::vector<uint64_t>& sizes,
                       const Dataset& data) {
  const uint64_t rows = silhouette_rows(data);
  const uint64_t least = std::max<uint64_t>(2, rows / (8 * sizes.size()));
  Sample sample;
  for (const uint64_t size : sizes)
    sample.taken.push_back(std::min(size, std::max(least, size * rows / data.n())));
  std::vector<uint64_t> owed(sizes.size());
  for (size_t i = 0; i < labels.size(); ++i) {
    const uint16_t c = labels[i];
    owed[c] += sample.taken[c];
    if (owed[c] < sizes[c]) continue;
    owed[c] -= sizes[c];
    sample.labels.push_back(c);
    for (const float value : data.float_point(i)) sample.points.push_back(value);
  }
  return sample;
}

}  // namespace

size_t silhouette_rows(const Dataset& data) {
  return std::min<size_t>(data.n(), data.d() <= 64 ? 5000 : 2000);
}

std::optional<double> silhouette(std::span<const uint16_t> labels, const Dataset& data, Progress& progress) {
  std::vector<uint64_t> sizes(*std::ranges::max_element(labels) + 1);
  for (const uint16_t c : labels) ++sizes[c];
  const size_t occupied = sizes.size() - static_cast<size_t>(std::ranges::count(sizes, 0));
  if (occupied < 2 || occupied == data.n()) return std::nullopt;

  const Sample sample = sample_clusters(labels, sizes, data);
  const size_t d = data.d();
  const auto taken = [&](size_t c) { return static_cast<double>(sample.taken[c]); };
  std::vector<double> terms(sample.labels.size());  // 0 for a point alone in its cluster
  parallel_for(terms.size(), [&](size_t i) {
    progress.check();
    const size_t own = sample.labels[i];
    if (sizes[own] == 1) return;
    std::vector<double> totals(sizes.size());
    for (size_t other = 0; other < terms.size(); ++other) {
      totals[sample.labels[other]] +=
          std::sqrt(squared_distance({&sample.points[i * d], d}, {&sample.points[other * d], d}));
    }
    const double within = totals[own] / (taken(own) - 1);
    double next = INFINITY;
    for (size_t c = 0; c < sizes.size(); ++c) {
      if (c != own && sizes[c] > 0) next = std::min(next, totals[c] / taken(c));
    }
    if (next != within)
      terms[i] = (next - within) / std::max(next, within) * static_cast<double>(sizes[own]) / taken(own);
  });
  return std::accumulate(terms.begin(), terms.end(), 0.0) / static_cast<double>(data.n());
}

}  // namespace kstep
