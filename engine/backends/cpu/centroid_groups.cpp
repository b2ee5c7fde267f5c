// Forms groups of neighbouring centroids, and follows them from one pass to the next.
#include "engine/backends/cpu/centroid_groups.h"

#include <algorithm>

#include "engine/base/parallel.h"

namespace kstep::cpu {
namespace {

size_t pieces_for(size_t count, size_t length) { return (count + length - 1) / length; }

// Each point keeps a float for each group. With this many, those take at most a quarter of the points'
// memory.
size_t most_groups(size_t d) { return std::min<size_t>(d / 4, 64); }

}  // namespace

CentroidGroups::CentroidGroups(uint32_t k, uint32_t d)
    : k_(k),
      d_(d),
      width_(pieces_for(k, lanes_ * most_groups(d)) * lanes_),
      members_(all_clusters(k)),
      group_of_(k),
      places_(k_ * d_),
      drifts_(k),
      group_drifts_(pieces_for(k, width_)),
      values_(aligned_floats(size() * width_ * d)) {}

void CentroidGroups::move_to(const ModelView& centroids, bool regroup) {
  if (regroup) form_groups(centroids);
  constexpr size_t kLeastValuesInSlice = 16384;  // so that a small model stays on one thread
  Slices(size(), kLeastValuesInSlice / (width_ * d_), size()).run([&](size_t, size_t begin, size_t end) {
    for (size_t group = begin; group < end; ++group) pack_group(centroids, group);
  });
}

std::span<const float> CentroidGroups::values(size_t group) const {
  return {&values_[group * width_ * d_], padded_size(group) * d_};
}

size_t CentroidGroups::padded_size(size_t group) const {
  return pieces_for(piece_length(k_, group, width_), lanes_) * lanes_;
}

// Each group is the first centroid that is left, with those that are nearest to it. Any grouping gives the
// same labels, but with this one a point is far from the whole of most groups.
void CentroidGroups::form_groups(const ModelView& centroids) {
  std::vector<float> distances(k_);
  for (size_t group = 0; group < size(); ++group) {
    const std::span left = std::span(members_).subspan(group * width_);
    const std::span taken = left.first(piece_length(k_, group, width_));
    for (const uint16_t c : left)
      distances[c] = distance_between(centroids.mean(left[0]), centroids.mean(c), centroids.d);
    std::ranges::sort(left, {}, [&](uint16_t c) { return distances[c]; });
    std::ranges::sort(taken);
    for (const uint16_t c : taken) group_of_[c] = static_cast<uint16_t>(group);
  }
}

void CentroidGroups::pack_group(const ModelView& centroids, size_t group) {
  group_drifts_[group] = 0;
  for (size_t index = 0; index < padded_size(group); ++index) {
    float* packed = &values_[(group * width_ + index - index % lanes_) * d_ + index % lanes_];
    if (index >= piece_length(k_, group, width_)) {
      for (size_t j = 0; j < d_; ++j) packed[j * lanes_] = INFINITY;
      continue;
    }
    const uint16_t c = member(group, index);
    const float* mean = centroids.mean(c);
    for (size_t j = 0; j < d_; ++j) packed[j * lanes_] = mean[j];
    drifts_[c] = distance_between(mean, &places_[c * d_], centroids.d);
    group_drifts_[group] = std::max(group_drifts_[group], drifts_[c]);
    std::copy_n(mean, d_, &places_[c * d_]);
  }
}

}  // namespace kstep::cpu
