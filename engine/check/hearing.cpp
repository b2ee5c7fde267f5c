// Holds a step against the right replay, and against the conventions in which right programs differ.
#include "engine/check/hearing.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "engine/base/setting.h"
#include "engine/base/text.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;

// The narrowest kind that the covariances have, where that says anything.
CovarianceKind kind_of(const Model& model) {
  const size_t d = model.d;
  bool diagonal = d > 1;
  bool spherical = true;
  bool tied = model.k() > 1;
  for (size_t at = 0; at < model.covariances.size(); ++at) {
    const double value = model.covariances[at];
    if (at / d % d != at % d) diagonal = diagonal && value == 0;
    if (at / d % d == at % d)
      spherical = spherical && std::abs(value / model.covariances[at - at % (d * d)] - 1) < 1e-6;
    tied = tied && value == model.covariances[at % (d * d)];
  }
  if (tied) return CovarianceKind::tied;
  return !diagonal ? CovarianceKind::full : spherical ? CovarianceKind::spherical : CovarianceKind::diag;
}

// The place among the covariances of the variance that is known most closely.
size_t surest_variance(const Prediction& prediction) {
  const size_t d = prediction.model.d;
  const std::vector<double>& tolerances = prediction.rounding.covariances;
  size_t best = 0;
  for (size_t at = 0; at < tolerances.size(); ++at) {
    if (at / d % d == at % d && tolerances[at] < tolerances[best]) best = at;
  }
  return best;
}

// Looks for another number on the diagonal, or another divisor, that the earlier steps would also have
// passed.
void choose_regulariser(Hearing& hearing, const Declared& declared) {
  const Transition& step = hearing.step;
  const auto under = [&](const Update& update) { return predict(step, hearing.pass.clusters, update); };
  const Update usual = hearing.update;
  Update mistaken = usual;
  mistaken.about_old_mean = true;  // which also adds to the diagonal
  if (hearing.comparison.match == Match::off ? update_fits(step, hearing.pass.clusters, mistaken)
                                             : declared.reg.has_value()) {
    return;
  }
  const size_t at = surest_variance(hearing.prediction);
  const double to_scaled = step.points.unit * step.points.unit;
  const double surplus = step.after.model.covariances[at] - hearing.prediction.model.covariances[at];
  if (!(std::abs(surplus) > 100 * hearing.prediction.exact.covariances[at]) &&
      hearing.comparison.match != Match::off)
    return;
  const double round = to_number(fmt::format("{:.1e}", usual.reg + surplus * to_scaled)).value_or(0);
  for (const auto& [reg, unbiased] :
       {std::pair(0.0, usual.unbiased), {usual.reg, true}, {0.0, true}, {round, usual.unbiased}}) {
    Update other = usual;
    other.reg = reg;
    other.unbiased = unbiased;
    const bool is_possible = unbiased != usual.unbiased ? usual.reg_leeway == HUGE_VAL
                                                        : std::abs(reg - usual.reg) <= usual.reg_leeway;
    if (reg >= 0 && is_possible && hearing.prefer(under(other))) hearing.update = other;
  }
}

enum class Reseeding { far_from_new_mean, far_from_old_mean, any_row };

// Moves each empty cluster to the row that the trace chose, if the rule allows that row, and otherwise to the
// rule's first choice. scikit-learn also takes the row out of the cluster that it had.
std::vector<Cluster> reseeded(const Transition& step, const Pass& pass, Reseeding rule, bool takes_row) {
  const Points& points = step.points;
  const auto row = [&](uint64_t i) { return std::span(points.row(i), points.d); };
  std::vector<double> gaps(points.n, 1);
  for (uint64_t i = 0; i < points.n && rule != Reseeding::any_row; ++i) {
    const size_t own = pass.labels[i];
    gaps[i] = squared_distance(row(i), rule == Reseeding::far_from_old_mean ? step.before.model.mean(own)
                                                                            : pass.clusters[own].rows.mean);
  }
  std::vector<double> ranked = gaps;
  const auto empties = std::min<ptrdiff_t>(std::ranges::count(pass.clusters, 0, &Cluster::size), points.n);
  std::ranges::nth_element(ranked, ranked.begin() + empties - 1, std::greater());
  // Where too few rows lie off their means, rounding decides whether a cluster moves, and where to.
  const bool runs_out = ranked[empties - 1] < 1e-12;
  const double least_gap = runs_out ? 0 : ranked[empties - 1] * (1 - 1e-4);

  std::vector<Cluster> clusters = pass.clusters;
  for (size_t c = 0; c < clusters.size(); ++c) {
    if (pass.clusters[c].size > 0) continue;
    std::pair<double, uint64_t> best{HUGE_VAL, points.n};
    for (uint64_t i = 0; i < points.n; ++i) {
      if (gaps[i] >= least_gap)
        best = std::min(best, {squared_distance(row(i), step.after.model.mean(c)), i});
    }
    const double stayed = squared_distance(step.before.model.mean(c), step.after.model.mean(c));
    if (best.second == points.n || (runs_out && stayed <= best.first)) continue;
    if (rule != Reseeding::any_row) gaps[best.second] = -1;
    clusters[c].rows.mean.assign(row(best.second).begin(), row(best.second).end());
    Moments& donor = clusters[pass.labels[best.second]].rows;
    if (!takes_row || donor.mass < 2) continue;
    donor.mass -= 1;
    for (size_t j = 0; j < points.d; ++j) {
      clusters[pass.labels[best.second]].single_sums[j] -= row(best.second)[j] - points.zero[j];
      donor.mean[j] += (donor.mean[j] - row(best.second)[j]) / donor.mass;
    }
  }
  return clusters;
}

void choose_empty_policy(Hearing& hearing, const Declared& declared) {
  const Transition& step = hearing.step;
  const Pass& pass = hearing.pass;
  if (empty_clusters(pass).empty()) return;
  const auto moved = [&](Reseeding rule, bool takes_row) {
    return predict(step, reseeded(step, pass, rule, takes_row), hearing.update);
  };
  const Prediction kept = hearing.prediction;
  if (declared.empty == EmptyPolicy::farthest) hearing.expect(moved(Reseeding::far_from_new_mean, false));
  if (hearing.comparison.match != Match::off) return;
  const Prediction expected = hearing.prediction;
  if (hearing.prefer(kept))
    return hearing.adopt("an empty cluster stays put", mention(Setting::empty, "keep"), true);
  for (const Reseeding rule : {Reseeding::far_from_new_mean, Reseeding::far_from_old_mean}) {
    if (!hearing.prefer(moved(rule, false)) && !hearing.prefer(moved(rule, true))) continue;
    if (declared.empty == EmptyPolicy::farthest) return;
    return hearing.adopt("an empty cluster moves to the farthest row", mention(Setting::empty, "farthest"),
                         declared.empty.has_value());
  }
  Prediction at_origin = kept;
  for (size_t at = 0; at < kept.model.means.size(); ++at) {
    if (pass.clusters[at / hearing.step.points.d].size == 0)
      at_origin.model.means[at] = hearing.step.points.zero[at % hearing.step.points.d];
  }
  if (hearing.prefer(at_origin)) {
    hearing.expect(expected);
    hearing.fault = Diagnosis{{"empty-to-origin", empty_clusters(pass) + ", and went to the origin",
                               "Where a count is zero, keep the old mean or move it to a row."}};
  } else if (hearing.prefer(moved(Reseeding::any_row, false))) {
    hearing.adopt("an empty cluster moves to some row", "", declared.empty.has_value());
  }
}

void choose_covariance_convention(Hearing& hearing, const Declared& declared) {
  const Transition& step = hearing.step;
  const auto under = [&](const Update& update) { return predict(step, hearing.pass.clusters, update); };
  Update& update = hearing.update;
  const CovarianceKind kind = kind_of(step.after.model);
  if (hearing.comparison.match == Match::off && kind != update.covariance) {
    Update other = update;
    other.covariance = kind;
    // An undeclared kind is taken even if it does not fit, so that a mistake can be found under it.
    if (!declared.covariance) hearing.expect(under(other));
    if (!declared.covariance || hearing.prefer(under(other))) update = other;
  }
  if (hearing.comparison.match != Match::exact) choose_regulariser(hearing, declared);
  const double tolerance = hearing.prediction.rounding.covariances[surest_variance(hearing.prediction)];
  update.reg_leeway = std::min(update.reg_leeway, tolerance * step.points.unit * step.points.unit);
  if (update.covariance != declared.covariance.value_or(CovarianceKind::full)) {
    const std::string& name = name_of(update.covariance, kCovarianceNames);
    hearing.adopt(fmt::format("the covariances are {}", name == "diag" ? "diagonal" : name),
                  mention(Setting::covariance, name), declared.covariance.has_value());
  }
  if (update.reg != declared.reg.value_or(Settings().reg)) {
    hearing.adopt(
        fmt::format("{} is added to each variance", update.reg == 0 ? "nothing" : shortest(update.reg)),
        mention(Setting::reg, shortest(update.reg)), declared.reg.has_value());
  }
  if (update.unbiased) hearing.adopt("covariances divide by the mass less one", "", false);
}

void judge_objective(Hearing& hearing) {
  const Claim& after = hearing.step.after;
  const Pass& pass = hearing.pass;
  if (!after.record.objective) return;
  const double traced = *after.record.objective;
  const double error = std::abs(traced - pass.objective);
  hearing.objective_is_exact = error <= after.objective_blur + 1e-5 * pass.objective_tolerance;
  if (error <= after.objective_blur + pass.objective_tolerance) return;
  hearing.objective_off = {
      Field::objective, 0, 0, 0, traced, pass.objective, after.objective_blur + pass.objective_tolerance};
  if (!hearing.numbers_agree() || !is_usable(after.model)) return;

  const auto n = static_cast<double>(hearing.step.points.n);
  const bool mixture = after.model.is_mixture();
  const auto is = [&](double total, double tolerance, std::string words) {
    const std::pair<double, const char*> forms[] = {
        {1, ""}, {1 / n, " per row"}, {-1, " negated"}, {-1 / n, " negated and per row"}, {0.5, " halved"}};
    for (const auto& [factor, form] : forms) {
      if (!(std::abs(traced - factor * total) <= after.objective_blur + std::abs(factor) * tolerance))
        continue;
      hearing.adopt("the objective is" + words.append(words.empty() || *form == '\0' ? "" : ",") + form, "",
                    false);
      hearing.objective_off.reset();
      return true;
    }
    return false;
  };
  double at_new_means = 0;
  for (const Cluster& cluster : pass.clusters) {
    for (size_t j = 0; j < hearing.step.points.d; ++j)
      at_new_means += cluster.rows.squares(j) * hearing.step.points.unit * hearing.step.points.unit;
  }
  const double tolerance = pass.objective_tolerance;
  if (is(pass.objective, tolerance, "")) return;
  if (mixture ? is(pass.objective + n * static_cast<double>(hearing.step.points.d) * kLogTwoPi / 2, tolerance,
                   " without the 2π")
              : is(at_new_means, tolerance, " measured from the new means") ||
                    is(pass.distances, tolerance * pass.distances / pass.objective,
                       " a sum of plain distances")) {
    return;
  }
  const Pass own = replay(hearing.step.points, after, {});
  if (is(own.objective, own.objective_tolerance, " that of the next assignment")) return;
  if (std::abs(traced - pass.single_objective) <= error / 4) {
    hearing.fault = Diagnosis{{"sum-saturated",
                               "the objective matches a float32 sum that grew too large to take in its terms",
                               "Add in double, or in blocks."}};
  }
}

void check_weights(Hearing& hearing) {
  const std::vector<double>& weights = hearing.step.after.model.weights;
  const std::vector<double>& leeway = hearing.prediction.rounding.weights;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (std::abs(total - 1) <= std::accumulate(leeway.begin(), leeway.end(), 0.0) || !std::isfinite(total))
    return;
  hearing.broken.push_back(fmt::format("the weights add up to {:.7g} and not to 1", total));
}

Hearing hear_with(const Transition& step, const Declared& declared, const Update& update, bool ties_go_high) {
  Hearing hearing{step, update, ties_go_high,
                  replay(step.points, step.before, step.after.record.labels, {ties_go_high})};
  hearing.broken = broken_invariants(step.after, step.points, false);
  hearing.expect(predict(step, hearing.pass.clusters, update));
  if (step.after.model.is_mixture()) {
    choose_covariance_convention(hearing, declared);
    check_weights(hearing);
  } else {
    choose_empty_policy(hearing, declared);
  }
  judge_objective(hearing);
  return hearing;
}

}  // namespace

void Hearing::expect(Prediction expected) {
  prediction = std::move(expected);
  comparison = compare(step, prediction, step.after.model);
}

bool Hearing::prefer(Prediction other) {
  if (compare(step, other, step.after.model).match >= comparison.match) return false;
  expect(std::move(other));
  return true;
}

void Hearing::adopt(const std::string& words, const std::string& option, bool contradicts) {
  conventions.push_back(option.empty() ? words : fmt::format("{} ({})", words, option));
  if (!contradicts) return;
  fault = Diagnosis{{"convention", words + ", which is not what was declared",
                     option.empty() ? "Correct the program, or leave the option out."
                                    : fmt::format("If that is meant, use {}.", option)}};
}

Hearing hear(const Transition& step, const Declared& declared, const Update& update) {
  Hearing low = hear_with(step, declared, update, false);
  const TraceRecord& record = step.after.record;
  if (low.numbers_agree() || low.pass.near_ties == 0 || !record.labels.empty() || record.model.is_mixture())
    return low;
  // Near-ties are in the tolerance, but not the choice between equal means, which moves a whole cluster.
  Hearing high = hear_with(step, declared, update, true);
  if (high.numbers_agree()) return high;
  return low;
}

std::string empty_clusters(const Pass& pass) {
  std::vector<size_t> empty;
  for (size_t c = 0; c < pass.clusters.size(); ++c) {
    if (pass.clusters[c].rows.mass < kEmptyMass) empty.push_back(c);
  }
  if (empty.size() == 1) return fmt::format("cluster {} is empty", empty[0]);
  return empty.empty()
             ? ""
             : fmt::format("cluster {} and {} are empty", empty[0], counted(empty.size() - 1, "other"));
}

}  // namespace kstep::check
