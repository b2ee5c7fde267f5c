// The k-means assignment over every point. Only points whose label changed touch the sums.
#include <optional>

#include "engine/backends/cpu/label_updater.h"
#include "engine/backends/cpu/passes.h"

namespace kstep::cpu {
namespace {

// Labels blocks. Each thread needs its own.
class DenseAssigner {
 public:
  DenseAssigner(const Points& points, const ModelView& centroids, std::vector<uint16_t>& cache,
                ExactSums& sums)
      : view_(points.view()), centroids_(centroids), updater_(points, cache, sums) {}

  // By direct differences.
  void assign_direct(size_t b) {
    find_nearest(view_.block(b), centroids_, all_, labels_, distances_);
    for (uint32_t i = 0; i < view_.count_in(b); ++i) relabel(b * kBlockPoints + i, labels_[i]);
  }

  // By screening. Ambiguous points are copied aside, and resolved once they fill a block.
  void assign_screened(size_t b, const Screen& screen) {
    BlockLabels labels;
    screen_block(view_.block(b), screen, scratch_.data(), labels);
    for (uint32_t i = 0; i < view_.count_in(b); ++i) {
      if (labels[i] != kAmbiguous) {
        relabel(b * kBlockPoints + i, labels[i]);
        continue;
      }
      for (size_t j = 0; j < view_.d; ++j)
        ambiguous_points_[j * kBlockPoints + ambiguous_positions_.size()] =
            view_.block(b)[j * kBlockPoints + i];
      ambiguous_positions_.push_back(b * kBlockPoints + i);
      if (ambiguous_positions_.size() == kBlockPoints) resolve_ambiguous();
    }
  }

  // Labels the points that were copied aside, by direct differences. Must be called after the last block.
  void resolve_ambiguous() {
    if (ambiguous_positions_.empty()) return;
    find_nearest(ambiguous_points_.data(), centroids_, all_, labels_, distances_);
    for (size_t i = 0; i < ambiguous_positions_.size(); ++i) relabel(ambiguous_positions_[i], labels_[i]);
    ambiguous_positions_.clear();
  }

 private:
  void relabel(size_t position, size_t to) {
    updater_.relabel(position, to, view_.point(position), kBlockPoints);
  }

  const PointsView view_;
  const ModelView& centroids_;
  LabelUpdater updater_;
  const std::vector<uint16_t> all_ = all_clusters(centroids_.k);
  BlockLabels labels_;
  BlockFloats distances_;
  std::vector<float> scratch_ = std::vector<float>(size_t{view_.d} * kMaxStrip);
  std::vector<float> ambiguous_points_ = std::vector<float>(size_t{view_.d} * kBlockPoints);
  std::vector<size_t> ambiguous_positions_;
};

}  // namespace

void kmeans_dense(const Points& points, const ModelView& centroids, std::vector<uint16_t>& labels,
                  ExactSums& total, Progress& progress) {
  constexpr uint32_t kMinScreenedValues = 256;  // a smaller k × d does not repay the test for ambiguity
  std::optional<Screen> screen;
  if (centroids.d >= kMinScreenedColumns && centroids.k * centroids.d >= kMinScreenedValues)
    screen.emplace(centroids);
  sum_over(points.view().blocks(), 8, centroids, total, [&](size_t begin, size_t end, ExactSums& sums) {
    DenseAssigner assigner(points, centroids, labels, sums);
    for (size_t b = begin; b < end; ++b) {
      screen ? assigner.assign_screened(b, *screen) : assigner.assign_direct(b);
      if (b % 64 == 0) progress.advance(64);
    }
    assigner.resolve_ambiguous();
  });
}

}  // namespace kstep::cpu
