// Another program's trace as a run, with what the check found.
#include "app/document/traces.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "app/document/run_list.h"
#include "engine/algorithms/mixture.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr size_t kRestarts = 10;

// The model that an update should have given, made drawable: a collapsed covariance has no Cholesky factor
// until it is repaired.
ModelPtr expected_model_of(const Model& right, const Dataset& data) {
  return std::make_shared<Model>(right.is_mixture() ? conform(right, CovarianceKind::full, data).model
                                                    : right);
}

std::string words_for(const check::Difference& difference, const Dataset& data) {
  return fmt::format("{}: {:.7g}, not {:.7g} ± {:.1g}", capitalised(check::title_of(difference, data)),
                     difference.traced, difference.right, difference.tolerance);
}

// A job with the trace's kind of model and its conventions, so that after an edit kstep goes on as the traced
// program should have.
std::shared_ptr<const Job> job_for(const check::Result& result, const std::shared_ptr<const Job>& open,
                                   Progress& progress) {
  FitOptions options = open->spelled_out();
  if (options.start_gives_centroids()) options.init.clear();
  options.restarts.reset();
  options.circles.reset();
  options.stops.clear();
  options.k = result.records[0].traced->k();
  options.model = kind_of(*result.records[0].traced);
  options.covariance.reset();
  options.reg.reset();
  if (options.model == ModelKind::gmm) {
    // Unless every step is known to be right, the covariances may be of any shape, and only full ones show
    // them unchanged.
    options.covariance = result.ending ? result.settings.covariance : CovarianceKind::full;
    options.reg = result.settings.reg;
  }
  if (result.settings.empty != EmptyPolicy::keep) options.empty = result.settings.empty;
  return std::make_shared<const Job>(
      prepare_job(options, {.job = open, .scale = open->data().view().scale}, progress));
}

std::string headline_of(const check::Result& result, bool is_complete) {
  if (result.fault || (is_complete && result.records.size() > 1)) return check::headline(result);
  return result.records.size() > 1 ? "every step so far is right" : "there is no step to check";
}

// What the Check panel says below the headline.
std::vector<std::string> details_of(const check::Result& result, size_t drawn_updates, const Dataset& data) {
  std::vector<std::string> lines;
  if (const std::optional<check::Fault>& fault = result.fault) {
    if (fault->half) lines.push_back("The mistake is in " + check::half_words(result, *fault->half) + ".");
    lines.push_back(capitalised(fault->remedy));
    for (const check::Difference& difference :
         std::span(fault->differences).first(std::min<size_t>(fault->differences.size(), 3))) {
      lines.push_back(words_for(difference, data));
    }
  } else if (!result.ending && result.records.size() > 1) {
    lines = {fmt::format("Iteration {}: {}.", result.records.size() - 1, result.records.back().message)};
  } else if (result.ending && !result.ending->restarts.empty()) {
    const check::Ending& ending = *result.ending;
    lines = {fmt::format("It had {}converged. Of {} restarts by kstep, {} did better by more than rounding.",
                         ending.converged ? "" : "not ", ending.restarts.size(), ending.better_restarts)};
  }
  if (const size_t latest = result.records.size() - 1;
      result.fault && latest > result.fault->iteration && result.records[latest].grade == check::Grade::wrong)
    lines.push_back(fmt::format("The latest iteration, {}, is wrong too.", latest));
  if (drawn_updates + 1 < result.records.size())
    lines.push_back(
        fmt::format("The run ends before update {}, whose numbers cannot be drawn.", drawn_updates + 1));
  if (result.fault && result.program_end && result.program_end->failed)
    lines.push_back("The program " + result.program_end->words + ".");
  for (const std::string& convention : result.conventions)
    lines.push_back("Its convention: " + convention + ".");
  for (const std::string& note : result.notes) lines.push_back(capitalised(note));
  return lines;
}

const check::Result& with_drawable_start(const check::Result& result) {
  if (result.records[0].usable) return result;
  throw InputError(check::headline(result) + ". A trace with such a start has nothing to show.");
}

}  // namespace

check::Declared declared_for(const Run& run) {
  // The options of a trace's run hold the conventions that were found in it, which bind no other trace.
  if (run.diagnosis) return run.diagnosis->declared;
  return {run.job->options.covariance, run.job->options.reg, run.job->options.empty};
}

void TraceExtension::apply_to(Run& run) const {
  run.diagnosis = diagnosis;
  if (!run.is_live()) return;
  for (const StepPtr& step : steps) run.timeline.extend(step);
  for (const auto& [position, message] : hits) run.hits[position] = message;
  run.expected_models.insert(expected_models.begin(), expected_models.end());
  run.closing_step = closing_step;
  if (closes) run.close();
}

TraceStepper::TraceStepper(const check::Result& result, const check::Declared& declared,
                           const std::shared_ptr<const Job>& job, const std::string& trace_path,
                           Progress& progress)
    : result_(with_drawable_start(result)),
      declared_(declared),
      trace_path_(trace_path.empty() ? "" : std::filesystem::absolute(trace_path)),
      job_(job_for(result, job, progress)),
      compute_(job_->dataset),
      fit_context_(compute_.fit_context(progress)) {
  first_step_ = first_step(job_->data(), job_->plan.settings, *result.records[0].traced);
  next_assignment_ = assignment_after(*first_step_);
}

Run TraceStepper::start() const {
  return {.job = job_,
          .timeline = Timeline({first_step_}),
          .origin = RunOrigin::trace,
          .repeatable = false,
          .diagnosis = std::make_shared<TraceDiagnosis>(TraceDiagnosis{
              .headline = "there is no step to check yet", .trace_path = trace_path_, .declared = declared_}),
          .closing_step = closing_step()};
}

TraceExtension TraceStepper::catch_up(bool is_complete) {
  const std::vector<check::CheckedRecord>& records = result_.records;
  TraceExtension extension{.closes = is_complete};
  while (updates_ + 1 < records.size()) {
    const check::CheckedRecord& record = records[updates_ + 1];
    const size_t position = 2 * (updates_ + 1);
    if (record.right) extension.expected_models[position] = expected_model_of(*record.right, job_->data());
    if (!record.usable) {
      extension.closes = true;
      break;
    }
    const StepPtr update = imposed_step(*next_assignment_, *record.traced, job_->data());
    require_room_to_keep(updates_++, *update);
    extension.steps.push_back(std::exchange(next_assignment_, assignment_after(*update)));
    extension.steps.push_back(update);
    if (record.grade >= check::Grade::convention) extension.hits[position] = record.message;
  }
  extension.closing_step = closing_step();
  extension.diagnosis = diagnosis(is_complete);
  if (result_.fault && extension.diagnosis->position)
    extension.hits[*extension.diagnosis->position] = records[result_.fault->iteration].message;
  return extension;
}

void TraceStepper::rank(check::Result& result) {
  check::rank_among_restarts(result, kRestarts, job_->options.seed, fit_context_);
}

StepPtr TraceStepper::assignment_after(const Step& step) {
  auto assignment = std::make_shared<Step>(*next_step(step, fit_context_));
  assignment->measures.wrong_way_count = 0;    // the diagnosis describes any such fault more exactly
  assignment->stop_reason = StopReason::none;  // the program decides when to stop
  return assignment;
}

StepPtr TraceStepper::closing_step() const {
  auto settings = std::make_shared<Settings>(*next_assignment_->settings);
  for (const Stage stage : stages_of(settings->model))
    settings->limits(stage) = {static_cast<int>(updates_), {StopRule()}};
  return step_with_settings(*next_assignment_, std::move(settings), "", job_->data());
}

std::shared_ptr<const TraceDiagnosis> TraceStepper::diagnosis(bool is_complete) {
  TraceDiagnosis diagnosis{.headline = headline_of(result_, is_complete),
                           .remedy = join(details_of(result_, updates_, job_->data()), "\n"),
                           .trace_path = trace_path_,
                           .declared = declared_,
                           .iterations = result_.records.size() - 1};
  if (const std::optional<check::Fault>& fault = result_.fault) {
    if (!result_at_fault_) result_at_fault_ = std::make_shared<check::Result>(result_);
    // A fault that cannot be drawn is shown at the closing assignment.
    diagnosis.position = std::min(2 * fault->iteration, 2 * updates_ + 1);
    diagnosis.rows = fault->rows;
    diagnosis.result = result_at_fault_;
  }
  return std::make_shared<TraceDiagnosis>(std::move(diagnosis));
}

Run traced_run(const std::string& path, const check::Declared& declared,
               const std::shared_ptr<const Job>& job, Progress& progress) {
  check::Result result = check::check_trace(job->data(), path, declared, progress);
  TraceStepper stepper(result, declared, job, path, progress);
  stepper.rank(result);
  Run run = stepper.start();
  run.description = "the trace " + std::filesystem::path(path).filename().string();
  stepper.catch_up(true).apply_to(run);
  return run;
}

}  // namespace kstep
