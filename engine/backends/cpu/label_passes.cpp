// The CPU's passes that need only each point's label: the labels themselves, a contingency table of two
// models, and the members of one cluster.
#include <mutex>
#include <utility>

#include "engine/backends/cpu/passes.h"
#include "engine/base/memory.h"
#include "engine/base/parallel.h"

namespace kstep::cpu {

Candidates BlockScorer::score(size_t block) {
  if (points_.tiled()) {
    if (std::exchange(group_, block / kGroupLeaves) != block / kGroupLeaves) {
      narrow_candidates(points_.groups()[group_].box, model_, all_, in_group_);
    }
    narrow_candidates(points_.leaves()[block].box, model_, in_group_, in_leaf_);
  }
  const Candidates candidates = points_.tiled() ? in_leaf_ : all_;
  if (model_.form == ModelView::Form::centroids) {
    find_nearest(points_.view().block(block), model_, candidates, posteriors.labels, posteriors.top);
  } else {
    score_block(points_.view().block(block), model_, candidates, posteriors);
  }
  return candidates;
}

Labels label_points(const Points& points, const ModelView& model) {
  const PointsView view = points.view();
  require_memory(view.n * (model.hard ? 2 : 6), "labelling the points");
  Labels labels{std::vector<uint16_t>(view.n), std::vector<float>(model.hard ? 0 : view.n)};
  Slices(view.blocks(), 8, 256).run([&](size_t, size_t begin, size_t end) {
    BlockScorer scorer(points, model);
    for (size_t b = begin; b < end; ++b) {
      const Candidates candidates = scorer.score(b);
      if (!model.hard) softmax_block(model, candidates, scorer.posteriors);
      for (uint32_t i = 0; i < view.count_in(b); ++i) {
        const uint32_t id = view.id(b * kBlockPoints + i);
        labels.clusters[id] = static_cast<uint16_t>(scorer.posteriors.labels[i]);
        if (!model.hard) labels.probabilities[id] = 1 / scorer.posteriors.total[i];
      }
    }
  });
  return labels;
}

std::vector<uint32_t> cross_labels(const Points& points, const ModelView& a, const ModelView& b,
                                   Progress& progress) {
  const PointsView view = points.view();
  const size_t cells = size_t{a.k} * b.k;
  std::vector<uint32_t> counts(cells);
  std::mutex mutex;
  Slices(view.blocks(), 8, std::min<size_t>(256, (size_t{1} << 26) / cells))
      .run([&](size_t, size_t begin, size_t end) {
        BlockScorer under_a(points, a);
        BlockScorer under_b(points, b);
        std::vector<uint32_t> part(cells);
        for (size_t block = begin; block < end; ++block) {
          under_a.score(block);
          under_b.score(block);
          for (uint32_t i = 0; i < view.count_in(block); ++i) {
            ++part[under_a.posteriors.labels[i] * b.k + under_b.posteriors.labels[i]];
          }
          progress.check();
        }
        const std::lock_guard lock(mutex);
        for (size_t cell = 0; cell < cells; ++cell) counts[cell] += part[cell];
      });
  return counts;
}

std::vector<uint32_t> first_members(const Points& points, const ModelView& model, size_t c, size_t most,
                                    Progress& progress) {
  const PointsView view = points.view();
  TopK top_k(most);  // with ids as keys
  std::mutex mutex;
  Slices(view.blocks(), 8, 256).run([&](size_t, size_t begin, size_t end) {
    BlockScorer scorer(points, model);
    TopK slice_top_k(most);
    for (size_t b = begin; b < end; ++b) {
      scorer.score(b);
      for (uint32_t i = 0; i < view.count_in(b); ++i) {
        if (std::cmp_equal(scorer.posteriors.labels[i], c)) slice_top_k.offer(view.id(b * kBlockPoints + i));
      }
      progress.check();
    }
    const std::lock_guard lock(mutex);
    top_k.merge(slice_top_k);
  });
  return top_k.points();
}

}  // namespace kstep::cpu
