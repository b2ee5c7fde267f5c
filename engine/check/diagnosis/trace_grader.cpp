// Grades each step, and says what is wrong with the first that fails.
#include "engine/check/diagnosis/trace_grader.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/algorithms/algorithm.h"
#include "engine/base/setting.h"
#include "engine/base/text.h"
#include "engine/check/diagnosis/empty_clusters.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;

// Whether, in some column, most means lie far beyond every row both before the step and after it.
bool lies_outside_data(const Transition& step) {
  const Float64Points& points = step.points;
  for (size_t j = 0; j < points.d; ++j) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (uint64_t i = 0; i < points.n; ++i) {
      low = std::min(low, points.row(i)[j]);
      high = std::max(high, points.row(i)[j]);
    }
    const auto is_outside = [&](const TracedState& state) {
      size_t count = 0;
      for (size_t c = 0; c < state.model.k(); ++c) {
        const double mean = state.model.mean(c)[j];
        const double margin =
            (high - low) / 2 + state.uncertainty.mean(c)[j] + kMostDrift * state.magnitude(j, mean);
        count += mean < low - margin || mean > high + margin ? 1 : 0;
      }
      return 2 * count > state.model.k();
    };
    if (is_outside(step.before) && is_outside(step.after)) return true;
  }
  return false;
}

// Whether the parameters are right for data that was standardised with n - 1 in its variances.
bool fits_sample_deviation(const StepComparison& comparison) {
  const Transition& step = comparison.step;
  const Float64Points& points = step.points;
  if (!points.is_standardised || !step.units.scaled || points.n < 2) return false;
  const double factor = std::sqrt(1 - 1 / static_cast<double>(points.n));
  Units units = step.units;
  for (double& origin : units.origin) origin *= factor;
  for (double& length : units.step) length *= factor;
  RecordDigits digits = step.before.record.digits;
  digits.merge(step.after.record.digits);
  TracedState before(step.before.record, digits, units, points);
  TracedState after(step.after.record, digits, units, points);
  if (!is_usable(before.model)) return false;
  before.make_lenient(points);
  after.make_lenient(points);
  const Transition other{.points = points, .units = units, .before = before, .after = after};
  const ReplayedPass pass = replay(points, before, after.record.labels);
  return update_fits(other, pass.clusters, comparison.update);
}

// Whether the labels are right but for counting from 1.
bool counts_from_one(const StepComparison& comparison) {
  std::vector<int32_t> labels = comparison.step.after.record.labels;
  if (comparison.pass.wrong.empty() || std::ranges::min(labels) < 1) return false;
  for (int32_t& label : labels) --label;
  return replay(comparison.step.points, comparison.step.before, labels).wrong.empty();
}

// Whether near-ties widen a mean's tolerance a hundredfold, and to over 1% of its column's standard
// deviation.
bool is_loosened_by_ties(const StepComparison& comparison) {
  const Transition& step = comparison.step;
  if (comparison.pass.near_ties == 0 || step.after.model.is_mixture()) return false;
  std::vector<ClusterSums> sure = comparison.pass.clusters;
  for (ClusterSums& cluster : sure) {
    cluster.ambiguous.mass = 0;
    std::ranges::fill(cluster.ambiguous.scatter, 0);
  }
  const std::vector<double> tight = predict(step, sure, comparison.update).rounding.means;
  for (size_t at = 0; at < tight.size(); ++at) {
    const double least = std::max(100 * tight[at], step.points.deviation[at % step.points.d] / 100);
    if (comparison.prediction.rounding.means[at] > least) return true;
  }
  return false;
}

// Describes what is off in a step that no known mistake explains. `was_searched` says whether every known
// mistake has been tried on it.
Diagnosis describe_unknown(const StepComparison& comparison, bool was_searched = false) {
  const Transition& step = comparison.step;
  const ReplayedPass& pass = comparison.pass;
  const TraceRecord& record = step.after.record;
  std::vector<std::string> clauses;
  std::string remedy = record.labels.empty()
                           ? "Record each row's label in the trace too, and the sizes: then kstep can tell a "
                             "wrong assignment from wrong sums, and name the rows."
                           : "Look at what the clusters, columns and rows that are off have in common.";
  const bool from_one = counts_from_one(comparison);
  if (from_one) {
    clauses.emplace_back("the labels count from 1 and not from 0");
  } else if (!pass.wrong.empty()) {
    clauses.push_back(fmt::format("{} of {} {} wrong", grouped(pass.wrong.size()),
                                  counted(step.points.n, "label"), pass.wrong.size() == 1 ? "is" : "are"));
  }
  std::set<Field> fields;
  for (const Difference& difference : comparison.parameters.off) fields.insert(difference.field);
  if (!sizes_off(record, pass.clusters).empty()) fields.insert(Field::sizes);
  if (from_one) {
    remedy = "Subtract 1 from each label before it is recorded.";
  } else if (!pass.wrong.empty() && !record.model.is_mixture()) {
    const ReplayedPass trusting = replay(step.points, step.before, record.labels, {.trusts_labels = true});
    if (update_fits(step, trusting.clusters, comparison.update)) {
      remedy = "The update is right for those labels, so look at the assignment.";
    }
  } else if (!record.labels.empty() && !fields.empty() && !record.model.is_mixture()) {
    remedy = "The labels are right, so look at the sums and the division.";
  }
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field field : fields) names.push_back(name_of(field, kFieldNames));
  if (names.size() > 2) names = {join({names.begin(), names.end() - 1}, ", "), names.back()};
  if (!names.empty()) clauses.push_back(fmt::format("the {} are off", join(names, " and ")));
  bool is_explained = from_one;
  if (fields.contains(Field::means) && lies_outside_data(step)) {
    clauses.emplace_back("they lie far outside the data");
    remedy = fmt::format("Check that the data file, {} and {} are what the program computed with.",
                         mention(Setting::columns), mention(Setting::scale));
  } else if (was_searched && fields.contains(Field::means) && fits_sample_deviation(comparison)) {
    clauses.emplace_back("they match data that was standardised with n - 1");
    remedy = fmt::format(
        "With {}, each variance is divided by n, not n - 1. Do the same, or give the program the scaled data "
        "that kstep exports.",
        mention(Setting::scale, "standard"));
    is_explained = true;
  }
  if (fields.contains(Field::means) && step.after.model.means == step.before.model.means) {
    clauses.emplace_back("no mean has moved");
    remedy = "Check that the update runs, and that its means reach the host before they are recorded.";
  }
  if (comparison.objective_off) clauses.emplace_back("the objective is off");
  clauses.insert(clauses.end(), comparison.broken.begin(), comparison.broken.end());
  if (was_searched && !is_explained) clauses.emplace_back("no known mistake gives these numbers");
  return {{"unknown", join(clauses, "; "), remedy}};
}

Diagnosis diagnose_not_finite(const StepComparison& comparison, const StepContext& context,
                              std::optional<Diagnosis> mistake) {
  const Transition& step = comparison.step;
  const ReplayedPass& pass = comparison.pass;
  UpdateRule lenient = comparison.update;
  lenient.ignores_empty = true;
  const bool rest_is_right = update_fits(step, pass.clusters, lenient);
  if (!mistake) mistake = diagnose_underflow_to_nan(context);
  if (!mistake && rest_is_right && !is_usable(step.after.model) && !empty_clusters(pass).empty()) {
    mistake = Diagnosis{
        {"", empty_clusters(pass) + ", and the rest is right", "Keep the old mean where a count is zero."}};
  }
  Diagnosis found = mistake.value_or(
      Diagnosis{{.remedy = "Look for 0/0, the logarithm of 0, and memory that was never set."}});
  found.mistake.cause = "not-finite";
  found.mistake.message = comparison.broken[0] + (mistake ? ": " + found.mistake.message : "");
  return found;
}

WrongRows wrong_rows(const std::vector<uint32_t>& points, uint64_t n, bool inferred) {
  WrongRows rows{.count = points.size(), .inferred = inferred};
  rows.bucket_length = (n + WrongRows::kMostBuckets - 1) / WrongRows::kMostBuckets;
  rows.by_bucket.resize((n + rows.bucket_length - 1) / rows.bucket_length);
  for (const uint32_t point : points) {
    ++rows.by_bucket[point / rows.bucket_length];
    ++rows.modulo_32[point % 32];
    ++rows.modulo_256[point % 256];
  }
  const size_t listed = std::min(points.size(), WrongRows::kMostListed);
  for (size_t i = 0; i < listed; ++i)
    rows.points.push_back(points[i * (points.size() - 1) / std::max<size_t>(listed - 1, 1)]);
  return rows;
}

}  // namespace

TraceGrader::TraceGrader(const Float64Points& points, const Declared& declared, Result& result)
    : points_(points), declared_(declared), result_(result) {
  Settings& settings = result.settings;
  settings.covariance = declared.covariance.value_or(settings.covariance);
  settings.reg = declared.reg.value_or(settings.reg);
  settings.empty = declared.empty.value_or(settings.empty);
  update_.covariance = settings.covariance;
  update_.reg = settings.reg;
}

void TraceGrader::start(const TracedState& state) {
  result_.settings.model = kind_of(state.model);
  CheckedRecord& record = result_.records.emplace_back(
      CheckedRecord{state.record.line, std::make_shared<Model>(state.model), is_usable(state.model)});
  record.message = "the start";
  if (record.usable) return;
  const std::vector<std::string> broken = broken_invariants(state, points_, true);
  record.grade = Grade::wrong;
  record.cause = first_not_finite(state.record).empty() ? "bad-start" : "not-finite";
  record.message = "in the start, " + join(broken, "; ");
  result_.fault = {
      0, "Check how the start is chosen, and that it is copied to the host before it is recorded.", broken};
}

void TraceGrader::step(const Transition& step, const TraceRecord* next) {
  const bool can_replay = result_.records.back().usable;
  CheckedRecord& record = result_.records.emplace_back(CheckedRecord{
      step.after.record.line, std::make_shared<Model>(step.after.model), is_usable(step.after.model)});
  if (!can_replay) {
    record.grade = Grade::wrong;
    record.cause = first_not_finite(step.after.record).empty() ? "unknown" : "not-finite";
    record.message = "no step can be taken from the record before";
    return;
  }
  StepComparison comparison = compare_step(step, declared_, update_);
  find_fault(comparison, next);
  const std::string cause = comparison.fault ? comparison.fault->mistake.cause : "";
  if (cause != "unknown" && cause != "convention") return record_step(comparison);

  // Try once more with float32's worst-case tolerances. They come last, so that they hide no known mistake.
  TracedState before = step.before;
  TracedState after = step.after;
  before.make_lenient(points_);
  after.make_lenient(points_);
  const Transition lenient{.points = points_, .units = step.units, .before = before, .after = after};
  const StepComparison again = compare_step(lenient, declared_, update_);
  const bool passes = again.numbers_agree() && !again.objective_off && again.broken.empty() && !again.fault;
  record_step(passes ? again : comparison);
}

void TraceGrader::record_step(const StepComparison& comparison) {
  CheckedRecord& record = result_.records.back();
  update_.reg = comparison.update.reg;
  update_.unbiased = comparison.update.unbiased;
  update_.reg_leeway = comparison.update.reg_leeway;
  if (!result_.fault) {
    result_.settings.covariance = comparison.update.covariance;
    result_.settings.reg = comparison.update.reg;
  }
  const ReplayedPass& pass = comparison.pass;
  record.right = std::make_shared<Model>(comparison.prediction.model);
  for (const ClusterSums& cluster : pass.clusters) record.sizes.push_back(cluster.size);
  record.objective = pass.objective;
  record.near_ties = pass.near_ties;
  record.worst = comparison.parameters.worst;
  if (comparison.fault) {
    record.grade = Grade::wrong;
    record.cause = comparison.fault->mistake.cause;
    record.message = comparison.fault->mistake.message;
    if (!result_.fault) record_fault(comparison, *comparison.fault);
  } else if (!comparison.conventions.empty()) {
    record.grade = Grade::convention;
    record.message = join(comparison.conventions, "; ");
  } else if (comparison.step.after.is_lenient) {
    record.grade = Grade::rounding;
    record.message = points_.scaling_errors.empty()
                         ? "within float32's worst case; centred data and sums in double would lose less"
                         : "within float32's worst case; scaling and sums in double would lose less";
  } else if (comparison.parameters.match == Match::exact && comparison.objective_is_exact &&
             !comparison.ties_go_high) {
    record.message = "the same as float64, to the digits recorded";
  } else {
    record.grade = Grade::rounding;
    record.message = comparison.ties_go_high ? "ties go to the highest cluster"
                     : pass.near_ties > 0
                         ? "within float32 rounding and " + counted(pass.near_ties, "near-tie")
                         : "within float32 rounding";
  }
  if (record.grade != Grade::wrong && comparison.parameters.match != Match::exact &&
      is_loosened_by_ties(comparison)) {
    loose_steps_.push_back(result_.records.size() - 1);
  }
  for (const std::string& words : comparison.conventions) {
    if (!result_.fault && std::ranges::count(result_.conventions, words) == 0)
      result_.conventions.push_back(words);
  }
  for (size_t c = 0; c < carried_.size(); ++c) {
    carried_[c].add_sums(pass.clusters[c]);
    carried_[c].add_sizes(pass.clusters[c]);
  }
  if (carried_.empty()) carried_ = pass.clusters;
}

void TraceGrader::find_fault(StepComparison& comparison, const TraceRecord* next) {
  const Transition& step = comparison.step;
  const TraceRecord& record = step.after.record;
  const StepContext context{
      .step = step, .update = comparison.update, .right = comparison.pass, .carried = carried_, .next = next};
  if (!first_not_finite(record).empty()) {
    comparison.fault = diagnose_not_finite(comparison, context, search(context));
  } else if (!comparison.numbers_agree()) {
    if (comparison.fault && comparison.fault->mistake.cause == "empty-to-origin") return;
    const bool was_searched = searches_left_ > 0;
    comparison.fault = search(context);
    if (!comparison.fault) comparison.fault = describe_unknown(comparison, was_searched);
  } else if (!comparison.fault && !is_usable(step.after.model)) {
    comparison.fault =
        Diagnosis{{"not-positive-definite", join(comparison.broken, "; "),
                   "Add a small number to the diagonal of each covariance, or print more digits."}};
  } else if (!comparison.fault && (comparison.objective_off || !comparison.broken.empty())) {
    comparison.fault = describe_unknown(comparison);
  } else if (!comparison.fault && comparison.parameters.match == Match::rounding) {
    comparison.fault = diagnose_within_tolerance(context, tail_searches_left_-- > 0);
  }
}

std::optional<Diagnosis> TraceGrader::search(const StepContext& context) {
  std::optional<Diagnosis> found = last_mistake_ ? diagnose_as(context, *last_mistake_) : std::nullopt;
  if (!found && searches_left_ > 0) {
    --searches_left_;
    found = diagnose(context);
  }
  if (found) last_mistake_ = found->mistake;
  return found;
}

void TraceGrader::record_fault(const StepComparison& comparison, const Diagnosis& diagnosis) {
  const TraceRecord& record = comparison.step.after.record;
  Fault fault{.iteration = result_.records.size() - 1,
              .remedy = diagnosis.mistake.remedy,
              .broken = comparison.broken,
              .differences = comparison.parameters.off};
  std::ranges::stable_sort(fault.differences, std::greater(), tolerances_used);
  const std::vector<Difference> sizes = sizes_off(record, comparison.pass.clusters);
  fault.differences.insert(fault.differences.end(), sizes.begin(), sizes.end());
  std::set<size_t> clusters;
  std::set<size_t> columns;
  for (const Difference& difference : fault.differences) {
    clusters.insert(difference.cluster);
    if (difference.field == Field::means || difference.field == Field::covariances)
      columns.insert(difference.column);
  }
  for (const uint32_t point : comparison.pass.wrong) clusters.insert(comparison.pass.labels[point]);
  fault.clusters.assign(clusters.begin(), clusters.end());
  fault.columns.assign(columns.begin(), columns.end());
  if (comparison.objective_off) fault.differences.push_back(*comparison.objective_off);
  fault.differences.resize(std::min(fault.differences.size(), Fault::kMostDifferences));
  const bool inferred = comparison.pass.wrong.empty();
  fault.rows = wrong_rows(inferred ? diagnosis.rows : comparison.pass.wrong, points_.n, inferred);
  result_.fault = std::move(fault);
}

void TraceGrader::finish(const TracedState& last) {
  if (!loose_steps_.empty()) {
    const size_t others = loose_steps_.size() - 1;
    result_.notes.push_back(
        fmt::format("iteration {}{} could hardly be checked, because near-ties widen the tolerance over a "
                    "hundredfold. Record labels, which settle them.",
                    loose_steps_[0], others == 0 ? "" : " and " + counted(others, "other")));
  }
  if (result_.fault) return;
  const ReplayedPass pass = replay(points_, last, {});
  Ending& ending = result_.ending.emplace(Ending{pass.objective});
  const Transition rest{.points = points_, .units = result_.units, .before = last, .after = last};
  if (last.model.is_mixture()) {
    const double gain = std::abs(pass.objective - result_.records.back().objective.value_or(HUGE_VAL));
    ending.converged = gain / static_cast<double>(points_.n) < Settings().em.rules[0].threshold;
  } else {
    ending.converged = update_fits(rest, pass.clusters, update_);
  }
}

}  // namespace kstep::check
