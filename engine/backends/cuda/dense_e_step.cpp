// The host's side of an E-step in two halves: chooses which responsibilities count, and launches the kernels.
#include "engine/backends/cuda/dense_e_step.h"

namespace kstep::cuda {
namespace {

constexpr float kNegligibleBits = kNegligibleNats * kBitsPerNat;

// The second half takes time for every responsibility that it adds, and most of them are tiny. Leaving out
// those under 2^-cutoff takes less than n 2^-cutoff from a component's mass. So a component whose mass is
// known to be large can have a cutoff below kNegligibleBits, and still lose less than float32 resolves.
constexpr int kFloatBits = 24;
// Its mass is expected to be at least this share of what its weight says.
constexpr double kLeastShareOfWeight = 1.0 / 8;

std::vector<float> cutoffs_by_weight(const std::vector<double>& weights) {
  std::vector<float> cutoffs(weights.size());
  std::ranges::transform(weights, cutoffs.begin(), [](double weight) {
    return std::min(kNegligibleBits,
                    static_cast<float>(kFloatBits - std::log2(kLeastShareOfWeight * weight)));
  });
  return cutoffs;
}

// Whether every mass is as large as its cutoff needs.
bool cutoffs_hold(const std::vector<float>& cutoffs, const std::vector<double>& totals,
                  const ModelView& model, uint64_t n) {
  for (size_t c = 0; c < model.k; ++c) {
    const double mass = totals[c * model.moments_size() + TotalsLayout::kMassAt];
    if (cutoffs[c] < kNegligibleBits && mass < static_cast<double>(n) * std::exp2(kFloatBits - cutoffs[c]))
      return false;
  }
  return true;
}

}  // namespace

std::vector<double> DenseEStep::totals(const PackedModel& packed, bool in_double, Progress& progress) {
  const ModelView model = packed.view();
  // A thin component needs sums in double, and is also the one that a far point of little mass can change.
  if (!model.hard && !in_double) {
    const std::vector<float> cutoffs = cutoffs_by_weight(packed.weights());
    std::vector<double> result = pass(packed, cutoffs, false, progress);
    if (cutoffs_hold(cutoffs, result, model, context_.view.n)) return result;
  }
  return pass(packed, std::vector<float>(model.k, model.hard ? 0 : kNegligibleBits), in_double, progress);
}

std::vector<double> DenseEStep::pass(const PackedModel& packed, const std::vector<float>& cutoffs,
                                     bool in_double, Progress& progress) {
  const ModelView model = packed.view();
  const uint32_t height = in_double || model.d > kMinPanelHeight ? kMaxPanelHeight : kMinPanelHeight;
  std::vector<float> values = mixture_panels(model, height);
  const size_t cutoffs_at = values.size();
  values.insert(values.end(), cutoffs.begin(), cutoffs.end());
  const PanelsView panels{packed.view_at(model_.upload(values, context_.stream)), height};

  // The second half has a task for each slice and component, which a warp or a whole thread block takes.
  const bool by_thread_blocks = !in_double && suits_thread_blocks(panels);
  const bool spills = !by_thread_blocks && offsets_size(panels) > kMaxSharedOffsets;
  const size_t most_tasks = by_thread_blocks ? kMaxSlices / 4
                            : spills         ? kScratchBytes / (offsets_size(panels) * sizeof(float))
                                             : kMaxSlices;
  const size_t slices = std::clamp<size_t>(most_tasks / model.k, 1, most_slices(model));
  // A batch must also fit the ScoreBuffers.
  const size_t block_bytes = kBlockPoints * sizeof(PointSoftmax) + size_t{model.k} * kBlockPoints / 8;
  const size_t blocks = std::min(context_.blocks_per_batch(model, 256), kScratchBytes / block_bytes);
  const size_t points = blocks * kBlockPoints;
  const ScoreBuffers scores{.softmaxes = softmaxes_.reserve(points),
                            .likelihoods = likelihoods_.reserve(points / kScoredPoints),
                            .masks = masks_.reserve(model.k * points / 32),
                            .mask_words = points / 32,
                            .cutoffs = model_.get() + cutoffs_at};
  return context_.sum_doubles(model.totals_size(), blocks, slices, [&](const PartialSums& partials) {
    float* spilled =
        spills ? spilled_offsets_.reserve(partials.count * model.k * offsets_size(panels)) : nullptr;
    context_.for_each_batch(blocks, progress, [&](const PointsView& batch, size_t) {
      score_dense(context_.stream, batch, panels, scores);
      if (by_thread_blocks) return moments_by_thread_blocks(context_.stream, batch, panels, scores, partials);
      moments_dense(context_.stream, batch, panels, in_double, scores, spilled, partials);
    });
  });
}

}  // namespace kstep::cuda
