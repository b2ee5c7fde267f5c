// The E-step on the CPU. Each slice of blocks has its own totals, and the slices depend only on the data and
// the model, so the result repeats bit for bit with any number of threads.
#include "engine/backends/cpu/passes.h"
#include "engine/base/parallel.h"

namespace kstep::cpu {

std::vector<double> mixture_moments(const Points& points, const ModelView& model, bool in_double,
                                    Progress& progress) {
  const PointsView view = points.view();
  const size_t size = model.totals_size();
  const Slices slices(view.blocks(), 8, std::min<size_t>(256, (size_t{1} << 25) / size));
  std::vector<std::vector<double>> parts(slices.size());
  slices.run([&](size_t slice, size_t begin, size_t end) {
    parts[slice].resize(size);
    BlockScorer scorer(points, model);
    MomentScratch scratch(model, in_double);
    for (size_t b = begin; b < end; ++b) {
      const Candidates candidates = scorer.score(b);
      softmax_block(model, candidates, scorer.posteriors);
      add_moments(view.block(b), view.count_in(b), model, candidates, scorer.posteriors, scratch,
                  parts[slice].data());
      if (b % 16 == 0) progress.advance(16);
    }
  });
  return add_in_order(std::move(parts));
}

}  // namespace kstep::cpu
