// Replays candidate mistakes, to find the one that reproduces a record.
#include "engine/check/diagnosis/mistakes/mistake_matcher.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/check/diagnosis/objective_forms.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;
using Layout = Mistake::Layout;

// How many times nearer to the record than the right step a mistake must come: usually, if the trace has few
// digits, if it has a fitted number, and if it leaves part of the record unexplained.
constexpr double kUsualCloser = 3;
constexpr double kFewDigitsCloser = 6;
constexpr double kFittedCloser = 30;
constexpr double kPartialCloser = 100;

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

// The best of many variants can come near a few numbers by chance, so it has to come nearer still.
double chance_factor(const Mistake& mistake, size_t numbers) {
  if (mistake.is_fitted) return kFittedCloser;
  if (mistake.choices == 1) return 0;
  return std::pow(1e4 * static_cast<double>(mistake.choices), 1 / static_cast<double>(numbers));
}

// Whether a mistake agrees with the record's labels only because nearly any would pass as its near-ties, as
// with cosines far from the origin.
bool fits_labels_only_by_ties(const Transition& step, const AssignRule& rule, const ReplayedPass& pass,
                              const ReplayedPass& right) {
  if (right.wrong.empty() || 2 * pass.near_ties < right.wrong.size()) return false;
  const std::vector<int32_t> own = replay(step.points, step.before, {}, rule).labels;
  size_t differing = 0;
  for (size_t i = 0; i < own.size(); ++i) differing += own[i] != step.after.record.labels[i] ? 1 : 0;
  return 2 * differing >= right.wrong.size();
}

std::string still_off(const ModelComparison& comparison) {
  std::vector<std::string> names;
  for (const Field field : {Field::means, Field::weights, Field::covariances}) {
    if (comparison.is_off(field)) names.push_back(name_of(field, kFieldNames));
  }
  return fmt::format("the {} are off for another reason", listed(names));
}

}  // namespace

MistakeMatcher::MistakeMatcher(const StepContext& context, bool checks_empty)
    : context_(context), step_(context.step), update_(context.update) {
  update_.ignores_empty = !checks_empty;
  Prediction right = predict(step_, context.right.clusters, update_);
  right_ = compare_models(step_, right, step_.after.model);
  right_tolerances_ = std::move(right.rounding);
}

std::optional<Diagnosis> MistakeMatcher::best_of(const std::vector<Mistake>& candidates,
                                                 double closer) const {
  std::vector<Fit> fits;
  for (const Mistake& mistake : candidates) {
    if (std::optional<Fit> fit = fit_of(mistake, closer)) fits.push_back(std::move(*fit));
  }
  if (fits.empty()) return std::nullopt;
  const auto rank = [](const Fit& fit) { return std::pair(fit.extent, fit.gap); };
  const std::pair<Extent, double> best = rank(*std::ranges::min_element(fits, {}, rank));
  std::erase_if(fits, [&](const Fit& fit) { return fit.extent != best.first || fit.gap > 4 * best.second; });

  // The gap chooses the cause, and the order of the candidates chooses among its variants.
  const auto cause_of = [](const Fit& fit) { return fit.diagnosis.mistake.cause; };
  const std::string cause =
      cause_of(*std::ranges::find_if(fits, [&](const Fit& fit) { return fit.gap <= 1.5 * best.second; }));
  const auto named = std::ranges::find(fits, cause, cause_of);
  Diagnosis found = std::move(named->diagnosis);
  fits.erase(named);
  for (Fit& fit : fits) found.others.push_back(std::move(fit.diagnosis.mistake));
  return found;
}

std::optional<Diagnosis> MistakeMatcher::best_of(const std::vector<Mistake>& candidates) const {
  if (right_.match != Match::off) return best_of(candidates, 0);
  return best_of(candidates, has_few_decimals(step_.after.digits.means) ? kFewDigitsCloser : kUsualCloser);
}

std::vector<double> MistakeMatcher::residuals(const Mistake& mistake,
                                              std::vector<double> Model::*field) const {
  std::vector<ClusterSums> clusters = replay(step_.points, step_.before, {}, mistake.assign_rule).clusters;
  if (mistake.change_sums) mistake.change_sums(clusters, context_);
  std::vector<double> values = imitate(mistake, step_, clusters, update_).model.*field;
  for (size_t at = 0; at < values.size(); ++at) {
    const double tolerance = (right_tolerances_.*field)[at];
    values[at] = tolerance > 0 ? ((step_.after.model.*field)[at] - values[at]) / tolerance : 0;
  }
  return values;
}

bool MistakeMatcher::counts_are_ahead() const {
  if (!is_usable(step_.after.model) || counts_agree(step_.after.record, context_.right)) return false;
  const TraceRecord& record = step_.after.record;
  const ReplayedPass unlabelled = replay(step_.points, step_.before, {});
  // A mixture's near-ties are many only where its tolerances are wide, and would then excuse almost any
  // counts.
  if (context_.is_mixture() && 100 * unlabelled.near_ties > step_.points.n) return false;
  return update_fits(step_, unlabelled.clusters, update_) &&
         counts_agree(record, replay(step_.points, step_.after, record.labels));
}

std::optional<MistakeMatcher::Fit> MistakeMatcher::fit_of(const Mistake& mistake, double closer) const {
  const TraceRecord& record = step_.after.record;
  const ReplayedPass& right = context_.right;
  const TracedState before = rearranged(step_, step_.before, mistake.read);
  if (!is_usable(before.model)) return std::nullopt;
  const TracedState after = rearranged(step_, step_.after, mistake.written);
  const Transition step{.points = step_.points, .units = step_.units, .before = before, .after = after};
  const bool same_pass = mistake.assign_rule == AssignRule() && mistake.read == Layout::right;
  const ReplayedPass own =
      same_pass ? ReplayedPass() : replay(step_.points, before, record.labels, mistake.assign_rule);
  const ReplayedPass& pass = same_pass ? right : own;
  std::vector<ClusterSums> clusters = pass.clusters;
  if (mistake.change_sums) mistake.change_sums(clusters, context_);

  // A program may compute its labels or its sizes correctly and still make the mistake in its sums.
  const bool counts_fit = (pass.wrong.empty() || right.wrong.empty()) &&
                          (sizes_off(record, clusters).empty() || sizes_off(record, right.clusters).empty());
  if (closer == 0 && !counts_fit) return std::nullopt;
  if (closer == 0 && counts_agree(record, right) && !explains_objective(mistake, pass)) return std::nullopt;
  const ModelComparison comparison = compare_update(mistake, step, clusters);
  Fit fit{.gap = comparison.gap, .diagnosis = {.mistake = mistake, .is_replayed = true}};
  double right_gap = right_.gap;
  if (comparison.match == Match::off) {
    // Wrong means spoil the weights and covariances that a mistake in those is replayed with.
    const bool is_comparable = mistake.shows_in == Field::means || !right_.is_off(Field::means);
    if (!is_comparable || mistake.is_fitted || !right_.is_off(mistake.shows_in) ||
        comparison.is_off(mistake.shows_in))
      return std::nullopt;
    fit.extent = Extent::one_field;
    fit.gap = comparison.field_gaps[static_cast<size_t>(mistake.shows_in)];
    right_gap = right_.field_gaps[static_cast<size_t>(mistake.shows_in)];
    fit.diagnosis.unexplained = still_off(comparison);
  } else if (!counts_fit) {
    fit.extent = Extent::parameters;
    fit.diagnosis.unexplained = "the labels or sizes are off for another reason";
  }
  if (closer > 0)
    closer = std::max({closer, chance_factor(mistake, before.model.means.size()),
                       fit.extent == Extent::all ? 0 : kPartialCloser});
  if (!(fit.gap * closer <= right_gap) || !emptied_clusters_fit(before, after, pass)) return std::nullopt;
  if (!context_.is_mixture() && fits_labels_only_by_ties(step, mistake.assign_rule, pass, right))
    return std::nullopt;
  if (comparison.match == Match::exact) fit.gap = 0;
  for (uint32_t i = 0; i < step_.points.n; ++i) {
    if (pass.labels[i] != right.labels[i]) fit.diagnosis.rows.push_back(i);
  }
  return fit;
}

bool MistakeMatcher::explains_objective(const Mistake& mistake, const ReplayedPass& pass) const {
  const TracedState& after = step_.after;
  if (!after.record.objective || objective_form(after, context_.right, step_.points)) return false;
  const auto fits = [&](const ReplayedPass& of) {
    return objective_form(after, of, step_.points, mistake.objective_offset).has_value();
  };
  // Many programs compute their objective after the update.
  return fits(pass) || (is_usable(after.model) && fits(replay(step_.points, after, {}, mistake.assign_rule)));
}

Prediction MistakeMatcher::imitate(const Mistake& mistake, const Transition& step,
                                   const std::vector<ClusterSums>& clusters, UpdateRule update) const {
  update.about_old_mean = mistake.about_old_mean;
  Prediction prediction = predict(step, clusters, update);
  if (mistake.change_update) mistake.change_update(prediction, context_);
  return prediction;
}

ModelComparison MistakeMatcher::compare_update(const Mistake& mistake, const Transition& step,
                                               const std::vector<ClusterSums>& clusters) const {
  const Prediction usual = imitate(mistake, step, clusters, update_);
  ModelComparison best = compare_models(step, usual, step.after.model, &right_tolerances_);
  if (!context_.is_mixture() || best.is_off(Field::means)) return best;
  UpdateRule update = update_;
  const auto attempt = [&](const UpdateRule& other) {
    ModelComparison comparison =
        compare_models(step, imitate(mistake, step, clusters, other), step.after.model, &right_tolerances_);
    if (std::pair(comparison.off.size(), comparison.match) >= std::pair(best.off.size(), best.match)) return;
    best = std::move(comparison);
    update = other;
  };
  UpdateRule over_n = update;
  over_n.weights_over_n = true;
  attempt(over_n);
  for (const UpdateRule& other : other_regularisers(step, usual, update)) attempt(other);
  return best;
}

bool MistakeMatcher::emptied_clusters_fit(const TracedState& before, const TracedState& after,
                                          const ReplayedPass& pass) const {
  const Float64Points& points = step_.points;
  for (size_t c = 0; c < pass.clusters.size() && !context_.is_mixture(); ++c) {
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

}  // namespace kstep::check
