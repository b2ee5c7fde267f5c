// Grades each step, and decides how much to search for the cause of one that is wrong.
#include "engine/check/diagnosis/trace_grader.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "engine/algorithms/algorithm.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/check/diagnosis/description/description.h"
#include "engine/check/diagnosis/description/means_of_em.h"
#include "engine/check/diagnosis/fault_details.h"
#include "engine/check/diagnosis/mistakes/families.h"
#include "engine/check/diagnosis/mistakes/search.h"
#include "engine/check/diagnosis/objective_forms.h"

namespace kstep::check {
namespace {

constexpr const char* kMeansOfEm =
    "the trace holds only means, and they move as those of EM do, not as those of k-means. EM cannot be "
    "checked from its means alone, so record its weights and covariances too, in a JSON Lines trace.";

std::pair<Grade, std::string> grade_of_right_step(const StepComparison& comparison) {
  if (!comparison.conventions.empty()) return {Grade::convention, join(comparison.conventions, "; ")};
  if (comparison.step.after.is_lenient) {
    return {Grade::rounding,
            comparison.step.points.scaling_errors.empty()
                ? "within float32's worst case; centred data and sums in double would lose less"
                : "within float32's worst case; scaling and sums in double would lose less"};
  }
  if (comparison.assign_rule.ties_go_high) return {Grade::rounding, "ties go to the highest cluster"};
  if (comparison.parameters.match == Match::exact && comparison.objective_is_exact) {
    return {Grade::agrees, "the same as float64, to the digits recorded"};
  }
  if (is_coarse(comparison)) return {Grade::rounding, "within the rounding of the few digits recorded"};
  const uint64_t ties = comparison.pass.near_ties;
  return {Grade::rounding, "within float32 rounding" + (ties > 0 ? " and " + counted(ties, "near-tie") : "")};
}

// Any small change could bring a field that is just outside its tolerance within it, so that is not enough.
bool is_much_nearer(const ModelComparison& changed, const ModelComparison& usual) {
  return std::ranges::all_of(usual.off, [&](const Difference& difference) {
    const auto field = static_cast<size_t>(difference.field);
    return 3 * changed.field_gaps[field] <= usual.field_gaps[field];
  });
}

std::vector<std::string> other_causes_of(const Diagnosis& diagnosis) {
  std::vector<std::string> causes;
  for (const Mistake& other : diagnosis.others) {
    if (other.cause != kUnknownCause && other.cause != diagnosis.mistake.cause &&
        std::ranges::count(causes, other.cause) == 0)
      causes.push_back(other.cause);
  }
  return causes;
}

std::string message_of(const Diagnosis& diagnosis) {
  std::string message = diagnosis.mistake.message;
  if (!diagnosis.unexplained.empty()) message += "; " + diagnosis.unexplained;
  const std::vector<std::string> others = other_causes_of(diagnosis);
  if (!others.empty()) message += fmt::format("; {} would fit as well", listed(others));
  const auto unnamed = std::ranges::find(diagnosis.others, kUnknownCause, &Mistake::cause);
  if (unnamed != diagnosis.others.end() && diagnosis.mistake.cause != kUnknownCause)
    message += "; equally, " + unnamed->message;
  return message;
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
  is_last_singular_as_printed_ = is_singular_as_printed(state);
  if (record.usable || is_last_singular_as_printed_) return;
  const std::vector<std::string> broken = broken_invariants(state, points_, true);
  record.grade = Grade::wrong;
  record.cause = first_not_finite(state.record).empty() ? "bad-start" : "not-finite";
  record.message = "in the start, " + join(broken, "; ");
  result_.fault = {
      0, "Check how the start is chosen, and that it is copied to the host before it is recorded.", broken};
}

void TraceGrader::step(const Transition& step, const TraceRecord* next) {
  is_live_ = is_live_ && next == nullptr;
  const bool can_replay = result_.records.back().usable;
  result_.records.push_back(
      {step.after.record.line, std::make_shared<Model>(step.after.model), is_usable(step.after.model)});
  if (!can_replay) return skip_step(step.after);
  is_last_singular_as_printed_ = is_singular_as_printed(step.after);
  const std::optional<RecordDigits> face_value = digits_at_face_value(step);
  if (prints_whole_means_ && face_value && passes_again(step, *face_value, false)) return;

  StepComparison comparison = compare_step(step, declared_, update_);
  if (passes_with_guard(comparison)) return;
  find_fault(comparison, next);
  const std::string cause = comparison.fault ? comparison.fault->mistake.cause : "";
  if (cause != kUnknownCause && cause != "convention") return record_step(comparison);

  // Try again with short numbers taken to be rounded, and with float32's worst case. These wide tolerances
  // come last, so that they hide no known mistake.
  if (face_value && passes_again(step, *face_value, false)) {
    prints_whole_means_ = face_value->means.is_rounded && face_value->means.whole;
    return;
  }
  if (!passes_again(step, step.after.digits, true)) record_step(comparison);
}

// Grades a step whose previous record cannot be stepped from.
void TraceGrader::skip_step(const TracedState& after) {
  CheckedRecord& record = result_.records.back();
  const std::string not_finite = first_not_finite(after.record);
  const bool was_singular_as_printed =
      std::exchange(is_last_singular_as_printed_, is_singular_as_printed(after));
  const bool is_sound = not_finite.empty() && (record.usable || is_last_singular_as_printed_);
  if (was_singular_as_printed && is_sound && !result_.fault) {
    record.grade = Grade::rounding;
    record.message = "not checked, because the record before has too few digits";
    return weak_steps_.add_unchecked(result_.records.size() - 1);
  }
  record.grade = Grade::wrong;
  record.cause = not_finite.empty() ? kUnknownCause : "not-finite";
  record.message = "no step can be taken from the record before";
  if (result_.fault) return;
  const std::vector<std::string> broken = broken_invariants(after, points_, true);
  record.message = join(broken, "; ");
  result_.fault = {result_.records.size() - 1,
                   "Add a small number to the diagonal of each covariance, and print more digits.", broken};
}

bool TraceGrader::passes_again(const Transition& step, const RecordDigits& digits, bool is_lenient) {
  TracedState before(step.before.record, digits, step.units, points_);
  TracedState after(step.after.record, digits, step.units, points_);
  if (is_lenient) {
    before.make_lenient(points_);
    after.make_lenient(points_);
  }
  const Transition wider{.points = points_, .units = step.units, .before = before, .after = after};
  const StepComparison again = compare_step(wider, declared_, update_);
  if (!again.is_right()) return false;
  record_step(again);
  return true;
}

bool TraceGrader::passes_with_guard(const StepComparison& usual) {
  if (!usual.step.after.model.is_mixture() || usual.is_right()) return false;
  const auto passes = [&](const AssignRule& guard, bool is_new) {
    const std::optional<StepComparison> guarded = compare_guarded_step(usual.step, declared_, update_, guard);
    if (!guarded || (is_new && !is_much_nearer(guarded->parameters, usual.parameters))) return false;
    record_step(*guarded);
    guard_ = guard;
    return true;
  };
  if (guard_ && passes(*guard_, false)) return true;
  // An earlier step may have been too slightly off to tell one guard from another.
  if (result_.fault || guard_searches_left_-- <= 0) return false;
  return std::ranges::any_of(e_step_guards(usual),
                             [&](const AssignRule& guard) { return passes(guard, true); });
}

// Each field's digits as this record alone shows them, where they look rounded. The fields may differ in
// format, and so may the start. Empty if none does.
std::optional<RecordDigits> TraceGrader::digits_at_face_value(const Transition& step) const {
  RecordDigits digits = step.after.digits;
  bool is_any_rounded = false;
  const RecordDigits& own = step.after.record.digits;
  // Whole numbers are taken to be printed so only where that leaves something to check.
  const bool is_wide = std::ranges::max(points_.deviation) * std::ranges::min(step.units.step) >= 10;
  const bool has_whole_means = digits.means.whole && digits.means.decimals <= 0 && is_wide && !result_.fault;
  for (const auto field :
       {&RecordDigits::means, &RecordDigits::weights, &RecordDigits::covariances, &RecordDigits::objective}) {
    const PrintedDigits& shown = own.*field;
    const bool may_be_rounded = shown.decimals >= 2 || field == &RecordDigits::objective ||
                                (field == &RecordDigits::means && has_whole_means);
    if (!may_be_rounded || shown.significant == 0 || shown.significant > 7) continue;
    digits.*field = shown;
    (digits.*field).is_rounded = true;
    is_any_rounded = true;
  }
  return is_any_rounded ? std::optional(digits) : std::nullopt;
}

void TraceGrader::find_fault(StepComparison& comparison, const TraceRecord* next) {
  const Transition& step = comparison.step;
  const StepContext context{
      .step = step, .update = comparison.update, .right = comparison.pass, .carried = carried_, .next = next};
  if (!first_not_finite(step.after.record).empty()) {
    comparison.fault = describe_not_finite(comparison, context, search(context));
  } else if (!comparison.numbers_agree()) {
    if (comparison.fault && comparison.fault->mistake.cause == "empty-to-origin") return;
    const bool was_searched = searches_left_ > 0;
    comparison.fault = search(context);
    if (!comparison.fault) comparison.fault = describe_step(comparison, was_searched);
  } else if (comparison.fault) {
    return;
  } else if (!is_usable(step.after.model) && !comparison.broken.empty()) {
    comparison.fault =
        Diagnosis{{.cause = "not-positive-definite",
                   .message = join(comparison.broken, "; "),
                   .remedy = "Add a small number to the diagonal of each covariance, or print more digits.",
                   .half = Half::update}};
  } else if (comparison.objective_off || !comparison.broken.empty()) {
    if (comparison.objective_off) comparison.fault = search_objective(context);
    if (!comparison.fault) comparison.fault = describe_step(comparison, false);
  } else if (comparison.parameters.match == Match::rounding) {
    comparison.fault = diagnose_within_tolerance(context, tail_searches_left_-- > 0);
  }
}

std::optional<Diagnosis> TraceGrader::search(const StepContext& context) {
  std::optional<Diagnosis> found = diagnose_among(context, suspects_);
  if (found || searches_left_ == 0) return found;
  --searches_left_;
  return diagnose(context, !result_.fault || is_only_in_objective_);
}

std::optional<Diagnosis> TraceGrader::search_objective(const StepContext& context) {
  if (std::optional<Diagnosis> found = diagnose_among(context, suspects_)) return found;
  if (objective_searches_left_-- > 0) return diagnose_objective(context);
  if (!is_only_in_objective_ || !context.is_mixture()) return std::nullopt;

  // Any objective is off by some constant. It takes a second step, with another objective, to show that it
  // stays.
  const Difference& first = result_.fault.value().differences.back();
  if (std::abs(first.right - context.right.objective) < 100 * first.tolerance) return std::nullopt;
  std::vector<Mistake> constants;
  for (const auto& [factor, form] : objective_factors(points_.n)) {
    constants.push_back(
        constant_off_by((first.traced / factor - first.right) / static_cast<double>(points_.n)));
  }
  return diagnose_among(context, constants);
}

Diagnosis TraceGrader::describe_step(const StepComparison& comparison, bool was_searched) {
  Description description = describe(comparison, *result_.records[0].traced, was_searched);
  const TraceRecord& record = comparison.step.after.record;
  const bool has_means_alone =
      !record.model.is_mixture() && record.labels.empty() && record.sizes.empty() && !record.objective;
  // The means alone blame the assignment only where hard labels would give them.
  const bool fits_labels = description.diagnosis.mistake.half == Half::assignment;
  if (!result_.fault && has_means_alone && !description.is_explained && !fits_labels) {
    description.diagnosis.may_be_em = true;
    description.diagnosis.mistake.remedy += " If the program is EM, record its weights and covariances.";
  }
  return std::move(description.diagnosis);
}

void TraceGrader::record_step(const StepComparison& comparison) {
  CheckedRecord& record = result_.records.back();
  if (!comparison.fault) update_.covariance = comparison.update.covariance;
  update_.reg = comparison.update.reg;
  update_.variance_floor = comparison.update.variance_floor;
  update_.divisor = comparison.update.divisor;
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
    record_fault(comparison);
  } else {
    std::tie(record.grade, record.message) = grade_of_right_step(comparison);
    weak_steps_.add_passed(result_.records.size() - 1, comparison);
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

void TraceGrader::record_fault(const StepComparison& comparison) {
  const Diagnosis& diagnosis = comparison.fault.value();
  const Mistake& mistake = diagnosis.mistake;
  const size_t iteration = result_.records.size() - 1;
  CheckedRecord& record = result_.records.back();
  record.grade = Grade::wrong;
  record.cause = mistake.cause;
  record.message = message_of(diagnosis);
  const bool was_suspected = std::ranges::count(suspects_, mistake.message, &Mistake::message) > 0;
  const bool has_fewer_suspects = was_suspected && diagnosis.others.size() + 1 < suspects_.size();
  if (diagnosis.is_replayed) {
    suspects_ = diagnosis.others;
    suspects_.insert(suspects_.begin(), mistake);
  }
  if (!result_.fault) {
    result_.fault = fault_details(comparison);
    result_.fault->iteration = iteration;
    is_only_in_objective_ = comparison.numbers_agree() && comparison.objective_off;
    may_be_em_ = diagnosis.may_be_em;
    are_suspects_of_first_ = diagnosis.is_replayed;
    name_first_fault(diagnosis);
    if (holds_means_of_em(comparison.step.after)) throw InputError(kMeansOfEm);
    return;
  }

  if (!diagnosis.is_replayed) return;
  const CheckedRecord& first = result_.records[result_.fault->iteration];
  are_suspects_of_first_ = are_suspects_of_first_ && was_suspected;
  if (are_suspects_of_first_) {
    // This step may rule out some of the mistakes that fitted the first.
    if (has_fewer_suspects) name_first_fault(diagnosis);
  } else if (is_only_in_objective_ && first.cause == kUnknownCause && mistake.cause != kUnknownCause) {
    Diagnosis both = diagnosis;
    if (!comparison.numbers_agree())
      both.mistake.message =
          fmt::format("{}; at iteration {}, {}", first.message, iteration, mistake.message);
    name_first_fault(both);
  } else if (mistake.cause != first.cause && mistake.cause != kUnknownCause &&
             !std::exchange(has_noted_later_cause_, true)) {
    result_.notes.push_back(
        fmt::format("later, at iteration {}, {} ({}).", iteration, mistake.message, mistake.cause));
  }
}

void TraceGrader::name_first_fault(const Diagnosis& diagnosis) {
  Fault& fault = result_.fault.value();
  CheckedRecord& record = result_.records[fault.iteration];
  if (record.cause != diagnosis.mistake.cause && fault.rows.inferred) fault.rows = {.inferred = true};
  record.cause = diagnosis.mistake.cause;
  record.message = message_of(diagnosis);
  fault.remedy = diagnosis.mistake.remedy;
  fault.half = diagnosis.mistake.half;
  fault.other_causes = other_causes_of(diagnosis);
}

bool TraceGrader::holds_means_of_em(const TracedState& last) const {
  return may_be_em_ &&
         are_means_of_em(result_.records, points_, result_.units, std::ranges::max(last.uncertainty.means));
}

void TraceGrader::finish(const TracedState& last) {
  if (result_.fault && result_.fault->iteration + 1 < result_.records.size() && holds_means_of_em(last)) {
    if (!is_live_) throw InputError(kMeansOfEm);
    result_.notes.emplace_back(kMeansOfEm);
  }
  std::ranges::move(weak_steps_.notes(), std::back_inserter(result_.notes));
  if (result_.fault || !result_.records.back().usable) return;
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
