// The CPU's passes over all the points. FloatBackend and Backend say what each returns.
#pragma once

#include <atomic>
#include <mutex>

#include "engine/backends/cpu/centroid_groups.h"
#include "engine/backends/cpu/points.h"
#include "engine/backends/cpu/vector/kernels.h"
#include "engine/backends/float32/exact_sums.h"
#include "engine/base/parallel.h"

namespace kstep::cpu {

// Adds the slices' results element by element, always in the same order, so that the number of threads
// changes no bit.
inline std::vector<double> add_in_order(std::vector<std::vector<double>> parts) {
  for (size_t slice = 1; slice < parts.size(); ++slice) {
    for (size_t i = 0; i < parts[0].size(); ++i) parts[0][i] += parts[slice][i];
  }
  return std::move(parts[0]);
}

// Cuts [0, count) into slices, calls body(begin, end, sums) for each in parallel, and adds the sums to
// `total`. Integers add up the same in any order, so the slices may depend on the number of threads, and each
// thread can take whichever is next.
template <typename Body>
void sum_over(size_t count, size_t min_length, const ModelView& centroids, ExactSums& total,
              const Body& body) {
  const auto threads = static_cast<size_t>(thread_count());
  const Slices slices(count, min_length, 16 * threads);
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  parallel_for(std::min(threads, slices.size()), [&](size_t) {
    ExactSums part(centroids.k, centroids.d);
    for (size_t slice = next++; slice < slices.size(); slice = next++)
      body(slice * slices.length(), std::min(count, (slice + 1) * slices.length()), part);
    const std::lock_guard lock(mutex);
    total.add(part);
  });
}

// Scores blocks under one model. On tiles, it skips the clusters that a block's box rules out. Each thread
// needs its own.
class BlockScorer {
 public:
  BlockScorer(const Points& points, const ModelView& model)
      : posteriors(model), points_(points), model_(model), all_(all_clusters(model.k)) {}

  // Fills `posteriors` as score_block does, and returns the clusters that were not skipped. For plain
  // centroids it fills only the labels and, in `top`, the squared distances.
  Candidates score(size_t block);

  Posteriors posteriors;

 private:
  const Points& points_;
  ModelView model_;
  std::vector<uint16_t> all_;
  size_t group_ = SIZE_MAX;  // the group that `in_group_` lists the candidates of
  std::vector<uint16_t> in_group_;
  std::vector<uint16_t> in_leaf_;
};

ExactSums kmeans_on_tiles(const Points& points, const ModelView& centroids, const ModelView& previous,
                          Progress& progress);

// What kmeans_bounded keeps from one pass to the next, beside the labels. It holds only while they do.
struct DistanceBounds {
  DistanceBounds(const PointsView& points, uint32_t k);

  // Whether kmeans_bounded is faster than kmeans_dense for a model of this shape.
  static bool pay_off(const ModelView& centroids);

  // The upper bounds of a block's points, and then their lower bounds for each group.
  float* of_block(size_t b) const { return &values[b * (1 + groups.size()) * kBlockPoints]; }

  CentroidGroups groups;
  AlignedFloats values;
  size_t passes = 0;
};

// These two bring `labels` up to date, and move the points that change label within `total`.
void kmeans_dense(const Points& points, const ModelView& centroids, std::vector<uint16_t>& labels,
                  ExactSums& total, Progress& progress);
void kmeans_bounded(const Points& points, const ModelView& centroids, DistanceBounds& bounds,
                    std::vector<uint16_t>& labels, ExactSums& total, Progress& progress);

std::vector<double> mixture_moments(const Points& points, const ModelView& model, bool in_double,
                                    Progress& progress);

Labels label_points(const Points& points, const ModelView& model);
std::vector<uint32_t> cross_labels(const Points& points, const ModelView& a, const ModelView& b,
                                   Progress& progress);
std::vector<uint32_t> first_members(const Points& points, const ModelView& model, size_t c, size_t most,
                                    Progress& progress);

// Adds each tiled point that is in view to the count of its bin.
void count_tiles(const Points& points, const BinTransform& transform, std::span<uint32_t> counts);

std::unique_ptr<MinDistances> make_min_distances(const Points& points);

}  // namespace kstep::cpu
