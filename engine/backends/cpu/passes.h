// The CPU's passes over all the points. FloatBackend and Backend say what each returns.
#pragma once

#include <mutex>

#include "engine/backends/cpu/points.h"
#include "engine/backends/cpu/vector_kernels.h"
#include "engine/backends/float32/exact_sums.h"
#include "engine/base/parallel.h"

namespace kstep::cpu {

// The sum of the slices' results, element by element, in an order that no thread has a say in.
inline std::vector<double> add_in_order(std::vector<std::vector<double>> parts) {
  for (size_t slice = 1; slice < parts.size(); ++slice) {
    for (size_t i = 0; i < parts[0].size(); ++i) parts[0][i] += parts[slice][i];
  }
  return std::move(parts[0]);
}

// Integer sums may be added in any order, so there is no need for more slices than keep the threads busy.
template <typename Body>
ExactSums sum_over(size_t count, size_t least_length, const ModelView& centres, const Body& body) {
  ExactSums total(centres.k, centres.d);
  std::mutex mutex;
  Slices(count, least_length, 8 * static_cast<size_t>(thread_count()))
      .run([&](size_t, size_t begin, size_t end) {
        ExactSums part(centres.k, centres.d);
        body(begin, end, part);
        const std::lock_guard lock(mutex);
        total.add(part);
      });
  return total;
}

// Scores blocks under one model, each against the clusters that can matter in it. One for each thread.
class BlockScorer {
 public:
  BlockScorer(const Points& points, const ModelView& model)
      : posteriors(model), points_(points), model_(model), all_(all_clusters(model.k)) {}

  // Fills the labels and, unless the model is plain centres, the scores. Returns the clusters that were
  // tried.
  Candidates score(size_t block);

  Posteriors posteriors;

 private:
  const Points& points_;
  ModelView model_;
  std::vector<uint16_t> all_;
  size_t group_ = SIZE_MAX;
  std::vector<uint16_t> in_group_;
  std::vector<uint16_t> in_leaf_;
};

ExactSums kmeans_on_tiles(const Points& points, const ModelView& centres, const ModelView& previous,
                          Progress& progress);
ExactSums kmeans_dense(const Points& points, const ModelView& centres, std::vector<uint16_t>& labels,
                       Progress& progress);

std::vector<double> mixture_moments(const Points& points, const ModelView& model, bool in_double,
                                    Progress& progress);

Labels label_points(const Points& points, const ModelView& model);
std::vector<uint32_t> cross_labels(const Points& points, const ModelView& a, const ModelView& b,
                                   Progress& progress);
std::vector<uint32_t> first_members(const Points& points, const ModelView& model, size_t c, size_t most,
                                    Progress& progress);

// Adds each point in view to its bin.
void count_tiles(const Points& points, const BinTransform& lens, std::span<uint32_t> counts);

std::unique_ptr<MinDistances> make_gaps(const Points& points);

}  // namespace kstep::cpu
