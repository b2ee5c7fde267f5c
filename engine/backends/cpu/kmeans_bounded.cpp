// The k-means assignment for many columns and many centroids. It skips most distances by the triangle
// inequality, as Yinyang k-means does (Ding and others, 2015).
//
// Each point keeps an upper bound on its distance from its own centroid and, for each group of centroids, a
// lower bound on its distance from the others in that group. When the centroids move, the bounds loosen by
// their drift. A group is measured only if its lower bound is not above the upper bound, and then by direct
// differences. The bounds allow for rounding, so the labels are exactly those of formulas.h.
#include <algorithm>
#include <cfloat>

#include "engine/backends/cpu/label_updater.h"
#include "engine/backends/cpu/passes.h"
#include "engine/base/memory.h"

namespace kstep::cpu {
namespace {

// Bounds on a true distance, from one that was computed in float32.
//
// The relative error of the computed one is under half of `margin`, and kTiny covers squares that underflow.
// An upper bound has the other half to spare. So a centroid that is truly beyond it has the greater computed
// distance too.
class Rounding {
 public:
  explicit Rounding(uint32_t d) : margin_(static_cast<float>(d + 16) * 0x1p-23F) {}

  float above(float distance) const { return distance * (1 + margin_) + kTiny; }
  // A square that overflowed says only that the distance is at least kHuge.
  float below(float distance) const { return std::min(distance, kHuge) * (1 - margin_) - kTiny; }

  // A sum that is rounded up.
  static float raised(float upper, float drift) { return (upper + drift) * (1 + 2 * FLT_EPSILON); }

 private:
  static constexpr float kTiny = 1e-17F;
  static constexpr float kHuge = 1e19F;

  float margin_;
};

// Labels blocks, and keeps their bounds. Each thread needs its own.
class BoundedAssigner {
 public:
  BoundedAssigner(const Points& points, DistanceBounds& bounds, std::vector<uint16_t>& cache, ExactSums& sums)
      : view_(points.view()), bounds_(bounds), groups_(bounds.groups), updater_(points, cache, sums) {}

  // With `forget`, the block's bounds are not read, and every group is measured.
  void assign(size_t b, bool forget) {
    block_bounds_ = bounds_.of_block(b);
    const uint32_t count = view_.count_in(b);
    for (uint32_t i = 0; i < count; ++i) {
      const uint16_t cached = updater_.label_at(b * kBlockPoints + i);
      labels_[i] = cached == kUnlabelled ? 0 : cached;
    }
    if (forget) clear_bounds(count);
    BlockLabels doubtful;
    const std::span points(doubtful.data(), list_at_most(loosen_bounds(count).data(), upper(), doubtful));
    if (points.empty()) return;

    copy_to_rows(view_.block(b), rows_);
    measure_own_groups(points);
    BlockLabels listed;
    for (size_t group = 0; group < groups_.size(); ++group)
      measure(group, {listed.data(), list_at_most(lower(group), upper(), listed)});
    for (const int32_t i : points) updater_.relabel(b * kBlockPoints + i, labels_[i], rows_.row(i), 1);
  }

 private:
  float* upper() const { return block_bounds_; }
  float* lower(size_t group) const { return block_bounds_ + (1 + group) * kBlockPoints; }

  void clear_bounds(uint32_t count) {
    std::fill(upper(), upper() + count, INFINITY);
    std::fill(upper() + count, upper() + kBlockPoints, NAN);  // so that the padding is never listed
    std::fill(lower(0), lower(groups_.size()), 0.0F);
  }

  // Allows for the drift of the centroids. Returns the least of each point's lower bounds.
  BlockFloats loosen_bounds(uint32_t count) {
    for (uint32_t i = 0; i < count; ++i)
      upper()[i] = Rounding::raised(upper()[i], rounding_.above(groups_.drift(labels_[i])));
    BlockFloats least;
    least.fill(INFINITY);
    for (size_t group = 0; group < groups_.size(); ++group)
      loosen(lower(group), rounding_.above(groups_.group_drift(group)), least);
    return least;
  }

  // A point's own group comes first, since that tightens the upper bound, which then rules out other groups.
  void measure_own_groups(std::span<const int32_t> points) {
    for (const int32_t i : points) {
      own_points_[groups_.group_of(labels_[i])].push_back(i);
      nearest_[i] = INFINITY;
    }
    for (size_t group = 0; group < groups_.size(); ++group) {
      measure(group, own_points_[group]);
      own_points_[group].clear();
    }
  }

  void measure(size_t group, std::span<const int32_t> points) {
    measure_group(rows_, points, groups_.values(group), nearest_, found_.data());
    for (size_t p = 0; p < points.size(); ++p) {
      const int32_t i = points[p];
      const NearestTwo& found = found_[p];
      // A tie goes to the lowest cluster. The point's own centroid can be met again, and ties with itself.
      const bool wins = found.least < nearest_[i] ||
                        (found.least == nearest_[i] && groups_.member(group, found.member) <= labels_[i]);
      if (wins) {
        float& former = lower(groups_.group_of(labels_[i]))[i];
        former = std::min(former, rounding_.below(std::sqrt(nearest_[i])));
        labels_[i] = groups_.member(group, found.member);
        nearest_[i] = found.least;
        upper()[i] = rounding_.above(std::sqrt(found.least));
      }
      lower(group)[i] = rounding_.below(std::sqrt(wins ? found.second : found.least));
    }
  }

  const PointsView view_;
  DistanceBounds& bounds_;
  const CentroidGroups& groups_;
  LabelUpdater updater_;
  const Rounding rounding_{view_.d};

  // Of the present block.
  float* block_bounds_ = nullptr;
  BlockRows rows_{view_.d};
  std::array<uint16_t, kBlockPoints> labels_;
  BlockFloats nearest_;  // the squared distance from the centroid in `labels_`, once that has been measured
  std::array<NearestTwo, kBlockPoints> found_;
  std::vector<std::vector<int32_t>> own_points_{groups_.size()};
};

}  // namespace

bool DistanceBounds::pay_off(const ModelView& centroids) {
  return centroids.d >= kMaxLanes && centroids.k >= (centroids.d >= 48 ? 8 : 256);
}

DistanceBounds::DistanceBounds(const PointsView& points, uint32_t k) : groups(k, points.d) {
  const size_t count = points.blocks() * kBlockPoints * (1 + groups.size());
  require_memory(count * sizeof(float), "keeping bounds on the points' distances");
  values = aligned_floats(count);
  prefer_huge_pages(values.get(), count * sizeof(float));
}

void kmeans_bounded(const Points& points, const ModelView& centroids, DistanceBounds& bounds,
                    std::vector<uint16_t>& labels, ExactSums& total, Progress& progress) {
  // New groups void the bounds. That costs little in the second pass, since the first update moves the
  // centroids far, and their new places make better groups than the start does.
  const bool regroup = bounds.passes++ < 2;
  bounds.groups.move_to(centroids, regroup);
  sum_over(points.view().blocks(), 2, centroids, total, [&](size_t begin, size_t end, ExactSums& sums) {
    BoundedAssigner assigner(points, bounds, labels, sums);
    for (size_t b = begin; b < end; ++b) {
      assigner.assign(b, regroup);
      progress.advance(1);
    }
  });
}

}  // namespace kstep::cpu
