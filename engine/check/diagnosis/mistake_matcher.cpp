// Replays candidate mistakes, to find the one that reproduces a record.
#include "engine/check/diagnosis/mistake_matcher.h"

#include <algorithm>

namespace kstep::check {
namespace {

using Layout = Mistake::Layout;
using SumMistake = Mistake::SumMistake;

// A copy of `state` with its means transposed as `layout` says.
TracedState rearranged(const Transition& step, const TracedState& state, Layout layout) {
  TracedState result = state;
  if (layout == Layout::right) return result;
  const size_t k = state.model.k();
  const size_t d = state.model.d;
  Model model = state.record.model;
  for (size_t at = 0; at < k * d; ++at) {
    const size_t turned = at % d * k + at / d;
    const auto [to, from] = layout == Layout::by_columns ? std::pair(at, turned) : std::pair(turned, at);
    model.means[to] = state.record.model.means[from];
    result.uncertainty.means[to] =
        state.uncertainty.means[from] * step.units.step[from % d] / step.units.step[to % d];
  }
  result.model = step.units.to_stored(std::move(model));
  return result;
}

// Applies the mistakes that change a mean after its rows have been assigned.
void distort_means(Prediction& prediction, const StepContext& context, SumMistake sums) {
  const Float64Points& points = context.step.points;
  for (size_t at = 0; at < prediction.model.means.size(); ++at) {
    const ClusterSums& now = context.right.clusters[at / points.d];
    if (now.rows.mass < kEmptyMass) continue;
    const double origin = points.origin[at % points.d];
    const double mass = now.rows.mass;
    double& mean = prediction.model.means[at];
    double& tolerance = prediction.rounding.means[at];
    if (sums == SumMistake::sums_carried || sums == SumMistake::counts_carried) {
      const ClusterSums& earlier = context.carried[at / points.d];
      const double growth = 1 + earlier.rows.mass / mass;
      mean = origin + (mean - origin) * (sums == SumMistake::sums_carried ? growth : 1 / growth);
      tolerance =
          tolerance * growth + std::abs(mean - origin) * (now.ambiguous.mass + earlier.ambiguous.mass) / mass;
    } else if (sums == SumMistake::onto_old_mean) {
      mean += (context.step.before.model.means[at] - origin) / mass;
    } else if (sums == SumMistake::float32 || sums == SumMistake::float32_counts) {
      const double float32 =
          origin + now.float32_sums[at % points.d] / (sums == SumMistake::float32 ? mass : now.float32_mass);
      tolerance += std::abs(float32 - mean) / 4;  // atomics add in another order
      mean = float32;
    }
  }
}

}  // namespace

MistakeMatcher::MistakeMatcher(const StepContext& context, bool checks_empty)
    : context_(context), step_(context.step), update_(context.update) {
  update_.ignores_empty = !checks_empty;
  Prediction right = predict(step_, context.right.clusters, update_);
  right_ = compare_models(step_, right, step_.after.model);
  right_tolerances_ = std::move(right.rounding);
}

bool MistakeMatcher::has_something_to_explain() const {
  return right_.match == Match::off || !counts_agree(step_.after.record, context_.right);
}

std::optional<Diagnosis> MistakeMatcher::best_of(const std::vector<Mistake>& candidates,
                                                 double closer) const {
  std::optional<Diagnosis> best;
  double best_gap = 0;
  for (const Mistake& mistake : candidates) {
    const TracedState before = rearranged(step_, step_.before, mistake.read);
    if (!is_usable(before.model)) continue;
    const bool same_pass = mistake.assign_rule == AssignRule() && mistake.read == Layout::right;
    const ReplayedPass own =
        same_pass ? ReplayedPass()
                  : replay(step_.points, before, step_.after.record.labels, mistake.assign_rule);
    const ReplayedPass& pass = same_pass ? context_.right : own;
    const std::optional<double> gap = gap_of(mistake, before, pass);
    // The best of many variants can come near a few numbers by chance, so it has to come nearer still.
    const double numbers = static_cast<double>(before.model.means.size());
    const double chance_factor = closer > 0 && mistake.choices > 1
                                     ? std::pow(1e4 * static_cast<double>(mistake.choices), 1 / numbers)
                                     : 0;
    if (!gap || !(*gap * std::max(closer, chance_factor) <= right_.gap) || (best && !(*gap * 4 < best_gap)))
      continue;
    best = {mistake};
    best_gap = *gap;
    for (uint32_t i = 0; i < step_.points.n; ++i) {
      if (pass.labels[i] != context_.right.labels[i]) best->rows.push_back(i);
    }
  }
  return best;
}

std::optional<Diagnosis> MistakeMatcher::best_of(const std::vector<Mistake>& candidates) const {
  return best_of(candidates, right_.match == Match::off ? 2 : 0);
}

bool MistakeMatcher::counts_are_ahead() const {
  if (!is_usable(step_.after.model) || counts_agree(step_.after.record, context_.right)) return false;
  const TraceRecord& record = step_.after.record;
  const ReplayedPass unlabelled = replay(step_.points, step_.before, {});
  return update_fits(step_, unlabelled.clusters, update_) &&
         counts_agree(record, replay(step_.points, step_.after, record.labels));
}

bool MistakeMatcher::emptied_clusters_fit(const TracedState& before, const TracedState& after,
                                          const ReplayedPass& pass) const {
  const Float64Points& points = step_.points;
  for (size_t c = 0; c < pass.clusters.size() && !is_mixture(context_); ++c) {
    if (pass.clusters[c].size > 0 || context_.right.clusters[c].size == 0) continue;
    // A cluster that stays put repeats its earlier rounding exactly, which would look like a perfect match.
    if (!update_.ignores_empty) return false;
    const auto is_at = [&](const double* place) {
      for (size_t j = 0; j < points.d; ++j) {
        const double leeway =
            2 * after.uncertainty.mean(c)[j] + 4 * kFloat32Roundoff * after.magnitude(j, place[j]);
        if (std::abs(after.model.mean(c)[j] - place[j]) > leeway) return false;  // NaN passes this test
      }
      return true;
    };
    bool fits = std::isinf(after.model.mean(c)[0]) || is_at(before.model.mean(c).data()) ||
                is_at(step_.before.model.mean(c).data()) || is_at(points.origin.data());
    for (uint64_t i = 0; i < points.n && !fits; ++i) fits = is_at(points.row(i));
    if (!fits) return false;
  }
  return true;
}

std::optional<double> MistakeMatcher::gap_of(const Mistake& mistake, const TracedState& before,
                                             const ReplayedPass& pass) const {
  const TracedState after = rearranged(step_, step_.after, mistake.written);
  const Transition step{.points = step_.points, .units = step_.units, .before = before, .after = after};
  std::vector<ClusterSums> clusters = pass.clusters;
  for (size_t c = 0; c < context_.carried.size(); ++c) {
    const ClusterSums& earlier = context_.carried[c];
    if (mistake.sums == SumMistake::carried || mistake.sums == SumMistake::sums_carried)
      clusters[c].add_sums(earlier);
    if (mistake.sums == SumMistake::carried || mistake.sums == SumMistake::counts_carried)
      clusters[c].add_sizes(earlier);
  }
  // A program may compute its labels or its sizes correctly and still make the mistake in its sums.
  const bool labels_fit = pass.wrong.empty() || context_.right.wrong.empty();
  const bool sizes_fit =
      sizes_off(after.record, clusters).empty() || sizes_off(after.record, context_.right.clusters).empty();
  if (!labels_fit || !sizes_fit) return std::nullopt;

  UpdateRule update = update_;
  update.about_old_mean = mistake.about_old_mean;
  for (const bool over_n : {false, true}) {
    update.weights_over_n = over_n;
    Prediction prediction = predict(step, clusters, update);
    distort_means(prediction, context_, mistake.sums);
    const ModelComparison comparison = compare_models(step, prediction, after.model, &right_tolerances_);
    if (comparison.match != Match::off && emptied_clusters_fit(before, after, pass)) return comparison.gap;
  }
  return std::nullopt;
}

}  // namespace kstep::check
