// The E-step, and each point's label, on the CPU.
#include "engine/base/files.h"
#include "engine/base/parallel.h"
#include "engine/cpu/passes.h"

namespace kstep::cpu {
namespace {

// Calls visit(block, candidates) for blocks [begin, end).
template <typename Visit>
void walk_blocks(const Points& points, const ModelView& model, size_t begin, size_t end, const Visit& visit) {
  const std::vector<uint16_t> all = all_clusters(model.k);
  std::vector<uint16_t> in_group;
  std::vector<uint16_t> in_leaf;
  for (size_t b = begin; b < end; ++b) {
    if (points.tiled()) {
      const Box& group_box = points.groups()[b / kGroupLeaves].box;
      if (b == begin || b % kGroupLeaves == 0) narrow_candidates(group_box, model, all, in_group);
      narrow_candidates(points.leaves()[b].box, model, in_group, in_leaf);
    }
    visit(b, points.tiled() ? in_leaf : all);
  }
}

}  // namespace

std::vector<double> mixture_moments(const Points& points, const ModelView& model, bool in_double,
                                    Progress& progress) {
  const PointsView view = points.view();
  const size_t size = model.totals_size();
  const Slices slices(view.blocks(), 8, std::min<size_t>(256, (size_t{1} << 25) / size));
  std::vector<std::vector<double>> parts(slices.size());
  slices.run([&](size_t slice, size_t begin, size_t end) {
    parts[slice].resize(size);
    Posteriors posteriors(model);
    walk_blocks(points, model, begin, end, [&](size_t b, Candidates candidates) {
      score_block(view.block(b), model, candidates, posteriors);
      share_block(model, candidates, posteriors);
      add_moments(view.block(b), view.count_in(b), model, candidates, in_double, posteriors,
                  parts[slice].data());
      if (b % 16 == 0) progress.advance(16);
    });
  });
  return add_in_order(std::move(parts));
}

Labels label_points(const Points& points, const ModelView& model) {
  const PointsView view = points.view();
  require_memory(view.n * (model.hard ? 2 : 6), "labelling the points");
  Labels labels{std::vector<uint16_t>(view.n), std::vector<float>(model.hard ? 0 : view.n)};
  Slices(view.blocks(), 8, 256).run([&](size_t, size_t begin, size_t end) {
    Posteriors posteriors(model);
    walk_blocks(points, model, begin, end, [&](size_t b, Candidates candidates) {
      if (model.hard) {
        find_nearest(view.block(b), model, candidates, posteriors.labels, posteriors.top);
      } else {
        score_block(view.block(b), model, candidates, posteriors);
        share_block(model, candidates, posteriors);
      }
      for (uint32_t i = 0; i < view.count_in(b); ++i) {
        const uint32_t id = view.id(b * kBlockPoints + i);
        labels.clusters[id] = static_cast<uint16_t>(posteriors.labels[i]);
        if (!model.hard) labels.probabilities[id] = 1 / posteriors.total[i];
      }
    });
  });
  return labels;
}

}  // namespace kstep::cpu
