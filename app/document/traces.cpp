// Another program's trace as a run, with what the check found.
#include "app/document/traces.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "app/tasks/compute_context.h"
#include "engine/algorithms/mixture.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr size_t kRestarts = 10;

bool can_be_drawn(const check::CheckedRecord& record) {
  const Model& model = *record.traced;
  return record.usable &&
         std::ranges::all_of(model.means, [](double value) { return std::abs(value) <= kMaxStored; }) &&
         (!model.is_mixture() ||
          (std::ranges::min(model.weights) >= 0 && std::ranges::max(model.weights) > 0));
}

// The model that an update should have given, made drawable: a collapsed covariance has no Cholesky factor
// until it is repaired.
ModelPtr expected_model_of(const Model& right, const Dataset& data) {
  return std::make_shared<Model>(right.is_mixture() ? conform(right, CovarianceKind::full, data).model
                                                    : right);
}

std::string words_for(const check::Difference& difference, const Dataset& data) {
  using Field = check::Difference::Field;
  const char* const names[] = {"Mean", "Weight", "Covariance", "Size", "Objective"};
  std::string what = names[static_cast<size_t>(difference.field)];
  if (difference.field != Field::objective) what += fmt::format(" {}", difference.cluster);
  if (difference.field == Field::means || difference.field == Field::covariances)
    what += ", " + quote(data.features()[difference.column].name);
  return fmt::format("{}: {:.7g}, not {:.7g} ± {:.1g}", what, difference.traced, difference.right,
                     difference.tolerance);
}

// A job with the trace's kind of model and its conventions, so that after an edit kstep goes on as the traced
// program should have.
std::shared_ptr<const Job> job_for(const check::Result& result, const std::shared_ptr<const Job>& open,
                                   Progress& progress) {
  FitOptions options = open->spelled_out();
  if (options.start_lists_centres()) options.init.clear();
  options.restarts.reset();
  options.stops.clear();
  options.k = result.records[0].traced->k();
  options.model = kind_of(*result.records[0].traced);
  if (options.model == ModelKind::gmm) {
    // A wrong program's covariances may be of any shape, and only full ones show them unchanged.
    options.covariance = result.fault ? CovarianceKind::full : result.settings.covariance;
    options.reg = result.settings.reg;
  }
  if (result.settings.empty != EmptyPolicy::keep) options.empty = result.settings.empty;
  return std::make_shared<const Job>(
      prepare_job(options, {.job = open, .scale = open->data().view().scale}, progress));
}

}  // namespace

Run traced_run(const std::string& path, const std::shared_ptr<const Job>& job, Progress& progress) {
  ComputeContext compute(job->dataset);
  FitContext fit_context = compute.fit_context(progress);
  const check::Declared declared{job->options.covariance, job->options.reg, job->options.empty};
  const auto result =
      std::make_shared<check::Result>(check::check_trace(job->data(), path, declared, progress));
  check::rank_among_restarts(*result, kRestarts, job->options.seed, fit_context);
  const std::vector<check::CheckedRecord>& records = result->records;
  if (!can_be_drawn(records[0]))
    throw InputError(check::headline(*result) + ". A trace with such a start has nothing to show.");

  Run run{.job = job_for(*result, job, progress),
          .timeline = Timeline(),
          .origin = RunOrigin::trace,
          .description = "the trace " + std::filesystem::path(path).filename().string(),
          .repeatable = false};
  const auto updates =
      static_cast<size_t>(std::ranges::find_if_not(records, can_be_drawn) - records.begin()) - 1;
  auto settings = std::make_shared<Settings>(*run.job->plan.settings);
  for (const Stage stage : stages_of(settings->model))
    settings->limits(stage) = {static_cast<int>(updates), {StopRule()}};
  run.timeline.extend(first_step(job->data(), settings, *records[0].traced));
  for (size_t t = 1;; ++t) {
    Step assignment = *next_step(*run.steps().back(), fit_context);
    assignment.measures.wrong_way_count = 0;  // the diagnosis describes any such fault more exactly
    run.timeline.extend(std::make_shared<Step>(assignment));
    if (t > updates) break;
    run.timeline.extend(imposed_step(assignment, *records[t].traced, job->data()));
    if (records[t].right) run.expected_models[2 * t] = expected_model_of(*records[t].right, job->data());
    if (records[t].grade >= check::Grade::convention) run.hits[2 * t] = records[t].message;
  }

  if (updates + 1 < records.size() && records[updates + 1].right) {
    run.expected_models[2 * updates + 2] = expected_model_of(*records[updates + 1].right, job->data());
  }

  TraceDiagnosis diagnosis{check::headline(*result),       "", std::nullopt, {}, result,
                           std::filesystem::absolute(path)};
  std::vector<std::string> lines;
  if (const std::optional<check::Fault>& fault = result->fault) {
    lines = {capitalised(fault->remedy)};
    diagnosis.position = std::min(2 * fault->iteration, run.steps().size() - 1);
    diagnosis.rows = fault->rows;
    run.hits[*diagnosis.position] = records[fault->iteration].message;
    for (const check::Difference& difference :
         std::span(fault->differences).first(std::min<size_t>(fault->differences.size(), 3))) {
      lines.push_back(words_for(difference, job->data()));
    }
  } else if (const std::optional<check::Ending>& ending = result->ending) {
    lines = {fmt::format("It had {}converged. Of {} restarts by kstep, {} did better by more than rounding.",
                         ending->converged ? "" : "not ", ending->restarts.size(), ending->better_restarts)};
  }
  if (updates + 1 < records.size())
    lines.push_back(
        fmt::format("The run ends before update {}, whose numbers cannot be drawn.", updates + 1));
  for (const std::string& convention : result->conventions)
    lines.push_back("Its convention: " + convention + ".");
  for (const std::string& note : result->notes) lines.push_back(capitalised(note));
  diagnosis.remedy = join(lines, "\n");
  run.diagnosis = std::make_shared<TraceDiagnosis>(std::move(diagnosis));
  return run;
}

}  // namespace kstep
