// The k-means assignment over every point. Only points whose label changed touch the sums.
#include <optional>
#include <utility>

#include "engine/backends/cpu/passes.h"

namespace kstep::cpu {
namespace {

// Labels blocks, and moves their points from one cluster's sums to another's. One for each thread.
class DenseWalk {
 public:
  DenseWalk(const Points& points, const ModelView& centres, std::vector<uint16_t>& cache, ExactSums& sums)
      : points_(points), view_(points.view()), centres_(centres), cache_(cache), sums_(sums) {}

  void measure(size_t b) {
    find_nearest(view_.block(b), centres_, all_, labels_, distances_);
    for (uint32_t i = 0; i < view_.count_in(b); ++i) relabel(b * kBlockPoints + i, labels_[i]);
  }

  // Points in doubt wait until there is a block of them, or for `settle`.
  void screen(size_t b, const Screen& screen) {
    BlockLabels labels;
    screen_block(view_.block(b), screen, scratch_.data(), labels);
    for (uint32_t i = 0; i < view_.count_in(b); ++i) {
      if (labels[i] != kInDoubt) {
        relabel(b * kBlockPoints + i, labels[i]);
        continue;
      }
      for (size_t j = 0; j < view_.d; ++j)
        doubted_[j * kBlockPoints + positions_.size()] = view_.block(b)[j * kBlockPoints + i];
      positions_.push_back(b * kBlockPoints + i);
      if (positions_.size() == kBlockPoints) settle();
    }
  }

  void settle() {
    if (positions_.empty()) return;
    find_nearest(doubted_.data(), centres_, all_, labels_, distances_);
    for (size_t i = 0; i < positions_.size(); ++i) relabel(positions_[i], labels_[i]);
    positions_.clear();
  }

 private:
  void relabel(size_t position, size_t to) {
    if (cache_[position] != to) move(position, to);
  }

  void move(size_t position, size_t to) {
    const size_t from = std::exchange(cache_[position], static_cast<uint16_t>(to));
    const size_t d = view_.d;
    const float* point = view_.point(position);
    const float* quanta_per_unit = points_.quanta_per_unit();
    ++sums_.changed;
    ++sums_.counts[to];
    if (from != kUnlabelled) --sums_.counts[from];
    for (size_t j = 0; j < d; ++j) {
      const Fixed value = to_fixed(point[j * kBlockPoints] * quanta_per_unit[j]);
      sums_.sums[to * d + j] += value;
      if (from != kUnlabelled) sums_.sums[from * d + j] -= value;
    }
  }

  const Points& points_;
  const PointsView view_;
  const ModelView& centres_;
  std::vector<uint16_t>& cache_;
  ExactSums& sums_;
  const std::vector<uint16_t> all_ = all_clusters(centres_.k);
  BlockLabels labels_;
  BlockFloats distances_;
  std::vector<float> scratch_ = std::vector<float>(size_t{view_.d} * kWidestStrip);
  std::vector<float> doubted_ = std::vector<float>(size_t{view_.d} * kBlockPoints);
  std::vector<size_t> positions_;  // of those
};

}  // namespace

ExactSums kmeans_dense(const Points& points, const ModelView& centres, std::vector<uint16_t>& labels,
                       Progress& progress) {
  constexpr uint32_t kLeastScreenedValues = 256;  // to pay for the test of each point
  std::optional<Screen> screen;
  if (centres.d >= kLeastScreenedColumns && centres.k * centres.d >= kLeastScreenedValues)
    screen.emplace(centres);
  return sum_over(points.view().blocks(), 8, centres, [&](size_t begin, size_t end, ExactSums& sums) {
    DenseWalk walk(points, centres, labels, sums);
    for (size_t b = begin; b < end; ++b) {
      screen ? walk.screen(b, *screen) : walk.measure(b);
      if (b % 64 == 0) progress.advance(64);
    }
    walk.settle();
  });
}

}  // namespace kstep::cpu
