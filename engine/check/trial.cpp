// Replays suspected mistakes against one record.
#include "engine/check/trial.h"

#include <algorithm>

namespace kstep::check {
namespace {

using Layout = Mistake::Layout;
using Sums = Mistake::Sums;

Claim rearranged(const Transition& step, const Claim& claim, Layout layout) {
  Claim result = claim;
  if (layout == Layout::right) return result;
  const size_t k = claim.model.k();
  const size_t d = claim.model.d;
  Model model = claim.record.model;
  for (size_t at = 0; at < k * d; ++at) {
    const size_t turned = at % d * k + at / d;
    const auto [to, from] = layout == Layout::by_columns ? std::pair(at, turned) : std::pair(turned, at);
    model.means[to] = claim.record.model.means[from];
    result.blur.means[to] = claim.blur.means[from] * step.units.step[from % d] / step.units.step[to % d];
  }
  result.model = step.units.to_stored(std::move(model));
  return result;
}

// The mistakes that change a mean after its rows have been chosen.
void distort_means(Prediction& prediction, const Evidence& evidence, Sums sums) {
  const Points& points = evidence.step.points;
  for (size_t at = 0; at < prediction.model.means.size(); ++at) {
    const Cluster& now = evidence.right.clusters[at / points.d];
    if (now.rows.mass < kEmptyMass) continue;
    const double zero = points.zero[at % points.d];
    const double mass = now.rows.mass;
    double& mean = prediction.model.means[at];
    double& tolerance = prediction.rounding.means[at];
    if (sums == Sums::sums_carried || sums == Sums::counts_carried) {
      const Cluster& earlier = evidence.carried[at / points.d];
      const double growth = 1 + earlier.rows.mass / mass;
      mean = zero + (mean - zero) * (sums == Sums::sums_carried ? growth : 1 / growth);
      tolerance = tolerance * growth + std::abs(mean - zero) * (now.doubt.mass + earlier.doubt.mass) / mass;
    } else if (sums == Sums::onto_old_mean) {
      mean += (evidence.step.before.model.means[at] - zero) / mass;
    } else if (sums == Sums::single || sums == Sums::single_counts) {
      const double single =
          zero + now.single_sums[at % points.d] / (sums == Sums::single ? mass : now.single_mass);
      tolerance += std::abs(single - mean) / 4;  // atomics add in another order
      mean = single;
    }
  }
}

}  // namespace

Trial::Trial(const Evidence& evidence, bool judges_empty)
    : evidence_(evidence), step_(evidence.step), update_(evidence.update) {
  update_.ignores_empty = !judges_empty;
  Prediction right = predict(step_, evidence.right.clusters, update_);
  right_ = compare(step_, right, step_.after.model);
  yardstick_ = std::move(right.rounding);
}

bool Trial::has_something_to_explain() const {
  return right_.match == Match::off || !counts_agree(step_.after.record, evidence_.right);
}

std::optional<Diagnosis> Trial::best_of(const std::vector<Mistake>& suspects, double closer) const {
  std::optional<Diagnosis> best;
  double best_gap = 0;
  for (const Mistake& mistake : suspects) {
    const Claim before = rearranged(step_, step_.before, mistake.read);
    if (!is_usable(before.model)) continue;
    const bool same_pass = mistake.method == Method() && mistake.read == Layout::right;
    const Pass own =
        same_pass ? Pass() : replay(step_.points, before, step_.after.record.labels, mistake.method);
    const Pass& pass = same_pass ? evidence_.right : own;
    const std::optional<double> gap = gap_of(mistake, before, pass);
    // One of many choices comes near a few numbers by chance, and so has to come nearer.
    const double numbers = static_cast<double>(before.model.means.size());
    const double luck = closer > 0 && mistake.choices > 1
                            ? std::pow(1e4 * static_cast<double>(mistake.choices), 1 / numbers)
                            : 0;
    if (!gap || !(*gap * std::max(closer, luck) <= right_.gap) || (best && !(*gap * 4 < best_gap))) continue;
    best = {mistake};
    best_gap = *gap;
    for (uint32_t i = 0; i < step_.points.n; ++i) {
      if (pass.labels[i] != evidence_.right.labels[i]) best->rows.push_back(i);
    }
  }
  return best;
}

std::optional<Diagnosis> Trial::best_of(const std::vector<Mistake>& suspects) const {
  return best_of(suspects, right_.match == Match::off ? 2 : 0);
}

bool Trial::counts_are_ahead() const {
  if (!is_usable(step_.after.model) || counts_agree(step_.after.record, evidence_.right)) return false;
  const TraceRecord& record = step_.after.record;
  const Pass unlabelled = replay(step_.points, step_.before, {});
  return update_fits(step_, unlabelled.clusters, update_) &&
         counts_agree(record, replay(step_.points, step_.after, record.labels));
}

bool Trial::emptied_fit(const Claim& before, const Claim& after, const Pass& pass) const {
  const Points& points = step_.points;
  for (size_t c = 0; c < pass.clusters.size() && !is_mixture(evidence_); ++c) {
    if (pass.clusters[c].size > 0 || evidence_.right.clusters[c].size == 0) continue;
    if (!update_.ignores_empty) return false;  // one that stays put repeats its rounding, and so seems exact
    const auto is_at = [&](const double* place) {
      for (size_t j = 0; j < points.d; ++j) {
        const double leeway = 2 * after.blur.mean(c)[j] + 4 * kSingleRoundoff * after.reach(j, place[j]);
        if (std::abs(after.model.mean(c)[j] - place[j]) > leeway) return false;  // NaN is anywhere
      }
      return true;
    };
    bool fits = std::isinf(after.model.mean(c)[0]) || is_at(before.model.mean(c).data()) ||
                is_at(step_.before.model.mean(c).data()) || is_at(points.zero.data());
    for (uint64_t i = 0; i < points.n && !fits; ++i) fits = is_at(points.row(i));
    if (!fits) return false;
  }
  return true;
}

std::optional<double> Trial::gap_of(const Mistake& mistake, const Claim& before, const Pass& pass) const {
  const Claim after = rearranged(step_, step_.after, mistake.written);
  const Transition step{step_.points, step_.units, before, after};
  std::vector<Cluster> clusters = pass.clusters;
  for (size_t c = 0; c < evidence_.carried.size(); ++c) {
    const Cluster& earlier = evidence_.carried[c];
    if (mistake.sums == Sums::carried || mistake.sums == Sums::sums_carried) clusters[c].add_sums(earlier);
    if (mistake.sums == Sums::carried || mistake.sums == Sums::counts_carried) clusters[c].add_sizes(earlier);
  }
  // The labels and the sizes may each come from a part of the program that is right.
  const bool labels_fit = pass.wrong.empty() || evidence_.right.wrong.empty();
  const bool sizes_fit =
      sizes_off(after.record, clusters).empty() || sizes_off(after.record, evidence_.right.clusters).empty();
  if (!labels_fit || !sizes_fit) return std::nullopt;

  Update update = update_;
  update.about_old_mean = mistake.about_old_mean;
  for (const bool over_n : {false, true}) {
    update.weights_over_n = over_n;
    Prediction prediction = predict(step, clusters, update);
    distort_means(prediction, evidence_, mistake.sums);
    const Comparison comparison = compare(step, prediction, after.model, &yardstick_);
    if (comparison.match != Match::off && emptied_fit(before, after, pass)) return comparison.gap;
  }
  return std::nullopt;
}

}  // namespace kstep::check
