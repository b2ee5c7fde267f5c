// kstep fit: fits, writes the files that were asked for, and reports.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "app/document/run_list.h"
#include "app/persistence/workspace_file.h"
#include "engine/algorithms/repair/repairer.h"
#include "engine/analysis/classes.h"
#include "engine/base/errors.h"
#include "engine/base/stopwatch.h"
#include "engine/base/text.h"
#include "engine/check/trace/trace_file.h"
#include "engine/job/exports.h"
#include "engine/job/job.h"
#include "engine/job/planes.h"
#include "engine/job/recoloured_image.h"
#include "engine/job/run_folder.h"

namespace kstep::cli {
namespace {

// The files to write, checked before any work is done.
std::vector<std::pair<ExportKind, std::string>> exports_of(const Arguments& arguments) {
  std::vector<std::pair<ExportKind, std::string>> exports = {{ExportKind::labels, arguments.labels},
                                                             {ExportKind::model, arguments.model_out},
                                                             {ExportKind::scaled, arguments.scaled_out},
                                                             {ExportKind::table, arguments.table_out},
                                                             {ExportKind::image, arguments.image_out}};
  std::erase_if(exports, [](const auto& entry) { return entry.second.empty(); });
  const InputFiles inputs = input_files_of(arguments.launch.options);
  if (!arguments.save.empty()) check_workspace_path(arguments.save, inputs);
  // A trace's name is held to the same rules as that of the labels.
  if (!arguments.trace.empty()) check_export(ExportKind::labels, arguments.trace, inputs);
  if (lower_case(arguments.trace).ends_with(".npy")) {
    throw InputError("a trace is written as JSON Lines, and not as .npy. End its name in .jsonl.");
  }
  if (!arguments.trace.empty() && arguments.launch.options.refine) {
    throw InputError(
        "a trace holds plain iterations, and cannot hold the moves of --refine. Write the steps with "
        "--save.");
  }
  if (!arguments.run_out.empty()) require_run_folder(arguments.run_out);
  for (const auto& [kind, path] : exports) check_export(kind, path, inputs);
  require_distinct_outputs({arguments.labels, arguments.model_out, arguments.scaled_out, arguments.table_out,
                            arguments.image_out, arguments.trace, arguments.save, arguments.run_out});
  return exports;
}

// What the user should know before trusting a result.
std::vector<std::string> warnings_about(const Job& job, const Step& last) {
  std::vector<std::string> warnings;
  if (job.plan.settings->model == ModelKind::kmeans && job.options.covariance &&
      job.options.model != ModelKind::kmeans) {
    warnings.emplace_back("--covariance has no effect on k-means. For a mixture, add --model gmm.");
  }
  if (job.options.circles && job.options.kmeans_iter)
    warnings.emplace_back("--kmeans-iter has no effect with --circles, which starts EM with no k-means.");
  if (job.plan.refines && last.is_last() && !has_settled(last, job.data()))
    warnings.emplace_back(
        "the run had not settled at its limit, so --refine stopped there. Raise --max-iter.");
  return warnings;
}

std::vector<Breakpoint> breakpoints_of(const Arguments& arguments) {
  std::vector<Breakpoint> breakpoints;
  breakpoints.reserve(arguments.breakpoints.size());
  for (const std::string& text : arguments.breakpoints) breakpoints.push_back(parse_breakpoint(text));
  return breakpoints;
}

// Sees each step of a fit: tests the breakpoints, and holds on to the steps that a file will need.
class StepObserver {
 public:
  StepObserver(const Arguments& arguments, FitContext& fit_context)
      : breakpoints(breakpoints_of(arguments)), arguments_(arguments), fit_context_(fit_context) {
    for (const Breakpoint& breakpoint : breakpoints) {
      if (breakpoint.kind == Breakpoint::Kind::row)
        require_point(static_cast<uint64_t>(breakpoint.value), fit_context.data);
    }
  }

  bool operator()(size_t restart, const StepPtr& step) {
    if (restart == runs.size()) {
      if (restart > 0 && arguments_.save.empty()) runs.back() = {};
      runs.emplace_back();
      previous_.reset();
    }
    if (!arguments_.save.empty() || !arguments_.trace.empty() || !arguments_.run_out.empty()) {
      require_room_to_keep(kept_++, *step);
      runs.back().push_back(step);
    }
    if (!halt) {
      if (std::optional<Hit> hit =
              first_hit(breakpoints, *step, previous_.get(), fit_context_.data, &fit_context_))
        halt = BreakpointStop{*hit, step, restart};
    }
    previous_ = step;
    return halt.has_value();
  }

  const std::vector<Breakpoint> breakpoints;
  std::vector<std::vector<StepPtr>> runs;  // one for each restart so far
  std::optional<BreakpointStop> halt;

 private:
  const Arguments& arguments_;
  FitContext& fit_context_;
  StepPtr previous_;
  size_t kept_ = 0;
};

// The observer may have kept only the latest restart's steps. An earlier restart is then run again, which
// gives the same bits.
std::vector<StepPtr> steps_of_restart(size_t restart, const Plan& plan, const StepObserver& observer,
                                      FitContext& fit_context) {
  std::vector<StepPtr> steps = observer.runs[restart];
  if (!steps.empty()) return steps;
  fit({plan.settings, {plan.starts[restart]}, plan.refines}, fit_context, [&](size_t, const StepPtr& step) {
    require_room_to_keep(steps.size(), *step);
    steps.push_back(step);
    return false;
  });
  return steps;
}

// The workspace opens at the end of the best run, or where a breakpoint was hit.
void save_workspace(const std::string& path, const Job& job, const StepObserver& observer, size_t best,
                    Progress& progress) {
  const std::shared_ptr<const Plane> plane = usual_plane(job, progress);
  Snapshot snapshot{
      with_starts({},
                  {.job = std::make_shared<Job>(job), .plane = plane, .steps = observer.runs, .best = best}),
      observer.breakpoints.empty() ? kUsualBreakpoints : observer.breakpoints, View{{Pane{plane}}}};
  const std::vector<StepPtr>& steps = observer.runs[best];
  snapshot.selection.cursor = static_cast<size_t>(
      std::ranges::find(steps, observer.halt ? observer.halt->step : steps.back()) - steps.begin());
  if (observer.halt) snapshot.view.selected = observer.halt->hit.incident.cluster;
  snapshot.view.truth = job.truth();
  Checksums checksums;
  write_workspace(path, snapshot, checksums, progress);
}

}  // namespace

int run_fit(const Arguments& arguments) {
  const Stopwatch total;
  const FitOptions& options = arguments.launch.options;
  Terminal terminal;
  const std::vector<std::pair<ExportKind, std::string>> exports = exports_of(arguments);
  breakpoints_of(arguments);  // so that a mistyped rule is reported before the data is read
  const Job job = prepare_job(options, {}, terminal.progress());
  if (!arguments.trace.empty() && job.plan.settings->model == ModelKind::gmm &&
      job.data().d() > kMaxFullColumns) {
    throw InputError(
        fmt::format("a trace holds whole covariance matrices, which are for up to {} columns. Write the "
                    "steps with --save.",
                    grouped(kMaxFullColumns)));
  }
  if (!arguments.image_out.empty()) require_image(job.data().table());
  terminal.print_notes(job.notes());
  std::optional<KnownClasses> classes;
  if (const std::optional<size_t> truth = job.truth())
    classes = read_classes(job.data(), *truth, terminal.progress());

  const std::unique_ptr<Backend> backend = job.device().make_backend();
  FitContext fit_context{job.data(), *backend, terminal.progress()};
  StepObserver observer(arguments, fit_context);
  const Fit result = fit(job.plan, fit_context, std::ref(observer));
  FitReport report{.data = job.data(),
                   .backend = job.working_backend(),
                   .outcome = result.best,
                   .restarts = result.ends,
                   .in_double = job.device().in_double,
                   .refined = job.plan.refines,
                   .halt = observer.halt,
                   .compact_covariances = arguments.compact_covariances,
                   .cluster_names = job.cluster_names};
  const PhaseTimes times = fit_context.times;
  const Stopwatch diagnosing;
  report.findings =
      result.best.last->is_last()
          ? findings_of(result.best, {*job.plan.settings, report.in_double, arguments.diagnose}, fit_context)
          : findings_of(job.data(), fit_context.progress);
  const double diagnose_ms = diagnosing.elapsed_ms();
  if (classes) compare_with_classes(report, *classes, fit_context);
  if (arguments.timing) {
    report.timing_ms = {{"load", job.dataset->load_ms},
                        {"read", job.dataset->read_ms},
                        {"index", job.device().index_ms},
                        {"transfer", job.device().transfer_ms},
                        {"start", result.start_ms},
                        {"assign", times.assign},
                        {"update", times.update},
                        {"stop_test", times.stop_test},
                        {"iterations", result.iterations_ms},
                        {"diagnose", diagnose_ms},
                        {"total", total.elapsed_ms()}};
  }
  std::vector<std::string> notes = warnings_about(job, *result.best.last);
  for (const auto& [kind, path] : exports) {
    export_file(kind, path, report, fit_context);
    notes.push_back(export_caveat(kind, path, report));
  }
  if (!arguments.save.empty())
    save_workspace(arguments.save, job, observer, result.best_index, fit_context.progress);
  if (!arguments.trace.empty() || !arguments.run_out.empty()) {
    const std::vector<StepPtr> steps = steps_of_restart(result.best_index, job.plan, observer, fit_context);
    if (!arguments.trace.empty())
      check::write_trace(arguments.trace, steps, job.data(), fit_context.progress);
    if (!arguments.run_out.empty()) write_run_folder(arguments.run_out, report, steps, {}, fit_context);
  }
  if (!arguments.breakpoints.empty() && !observer.halt) notes.emplace_back("no breakpoint was hit.");
  notes.push_back(job.device().takeover());
  terminal.print_notes(notes);
  if (arguments.json) {
    terminal.print_notes(as_notes(*report.findings));
    write_json(
        report, [&](std::string_view piece) { terminal.print_result(piece); }, fit_context.progress);
  } else {
    terminal.print_result(as_text(report));
  }
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return 0;  // sanitizers report at the exit
#else
  // Every output is closed. The kernel takes back the memory and the GPU sooner than the destructors would.
  std::_Exit(0);
#endif
}

}  // namespace kstep::cli
