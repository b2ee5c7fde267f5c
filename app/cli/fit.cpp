// kstep fit: fits, writes the files that were asked for, and reports.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "app/persistence/workspace_file.h"
#include "engine/analysis/classes.h"
#include "engine/base/errors.h"
#include "engine/base/stopwatch.h"
#include "engine/base/text.h"
#include "engine/check/trace.h"
#include "engine/job/exports.h"
#include "engine/job/job.h"

namespace kstep::cli {
namespace {

// The files to write, checked before any work is done.
std::vector<std::pair<ExportKind, std::string>> exports_of(const Arguments& arguments) {
  std::vector<std::pair<ExportKind, std::string>> exports = {{ExportKind::labels, arguments.labels},
                                                             {ExportKind::model, arguments.model_out},
                                                             {ExportKind::scaled, arguments.scaled_out}};
  std::erase_if(exports, [](const auto& entry) { return entry.second.empty(); });
  const InputFiles inputs = input_files_of(arguments.launch.options);
  if (!arguments.save.empty()) check_workspace_path(arguments.save, inputs);
  // A trace's name is held to the same rules as that of the labels.
  if (!arguments.trace.empty()) check_export(ExportKind::labels, arguments.trace, inputs);
  if (lower_case(arguments.trace).ends_with(".npy")) {
    throw InputError("a trace is written as JSON Lines, and not as .npy. End its name in .jsonl.");
  }
  for (const auto& [kind, path] : exports) check_export(kind, path, inputs);
  require_distinct_outputs(
      {arguments.labels, arguments.model_out, arguments.scaled_out, arguments.trace, arguments.save});
  return exports;
}

// What the user should know before trusting a result.
std::vector<std::string> doubts_about(const Job& job, const Step& last) {
  std::vector<std::string> doubts;
  if (last.model->is_mixture()) return doubts;
  if (job.options.covariance && job.options.model != ModelKind::kmeans) {
    doubts.emplace_back("--covariance has no effect on k-means. For a mixture, add --model gmm.");
  }
  // Float32 spaces its values by 2^-24 of their distance from the median.
  const double spread = std::sqrt(last.sums->objective / static_cast<double>(job.data().n()));
  for (size_t c = 0; c < last.model->k() && job.device().kind != BackendKind::reference; ++c) {
    const double reach =
        std::abs(std::ranges::max(last.model->mean(c), {}, [](double x) { return std::abs(x); }));
    if (last.sums->sizes[c] < 2 || spread == 0 || reach * 0x1p-24 < 0.01 * spread) continue;
    doubts.push_back(fmt::format(
        "cluster {} lies so far from most rows that float32 blurs it. Check with --backend reference.", c));
    break;
  }
  return doubts;
}

std::vector<Breakpoint> breakpoints_of(const Arguments& arguments) {
  std::vector<Breakpoint> breakpoints;
  breakpoints.reserve(arguments.breakpoints.size());
  for (const std::string& text : arguments.breakpoints) breakpoints.push_back(parse_breakpoint(text));
  return breakpoints;
}

// Sees each step of a fit: tests the breakpoints, and holds on to the steps that a file will need.
class Watcher {
 public:
  Watcher(const Arguments& arguments, Fitter& fitter)
      : breakpoints(breakpoints_of(arguments)), arguments_(arguments), fitter_(fitter) {
    for (const Breakpoint& breakpoint : breakpoints) {
      if (breakpoint.kind == Breakpoint::Kind::row)
        require_point(static_cast<uint64_t>(breakpoint.value), fitter.data);
    }
  }

  bool operator()(size_t restart, const StepPtr& step) {
    if (restart == runs.size()) {
      if (restart > 0 && arguments_.save.empty()) runs.back() = {};
      runs.emplace_back();
      previous_.reset();
    }
    if (!arguments_.save.empty() || !arguments_.trace.empty()) {
      require_room_to_keep(kept_++, *step);
      runs.back().push_back(step);
    }
    if (!halt) {
      if (std::optional<Hit> hit = first_hit(breakpoints, *step, previous_.get(), fitter_.data, &fitter_))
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
  Fitter& fitter_;
  StepPtr previous_;
  size_t kept_ = 0;
};

// It opens at the end of the best run, or where a breakpoint was hit.
void save_workspace(const std::string& path, const Job& job, const Watcher& watcher, size_t best,
                    Progress& progress) {
  const std::shared_ptr<const Plane> plane = usual_plane(job, progress);
  Snapshot snapshot{with_starts({}, std::make_shared<Job>(job), plane, watcher.runs, best),
                    watcher.breakpoints.empty() ? kUsualBreakpoints : watcher.breakpoints, View{plane}};
  const std::vector<StepPtr>& steps = watcher.runs[best];
  snapshot.selection.cursor = static_cast<size_t>(
      std::ranges::find(steps, watcher.halt ? watcher.halt->step : steps.back()) - steps.begin());
  if (watcher.halt) snapshot.view.selected = watcher.halt->hit.incident.cluster;
  Checksums checksums;
  write_workspace(path, snapshot, checksums, progress);
}

}  // namespace

int run_fit(const Arguments& arguments) {
  const Stopwatch total;
  const FitOptions& options = arguments.launch.options;
  Terminal terminal;
  const std::vector<std::pair<ExportKind, std::string>> exports = exports_of(arguments);
  breakpoints_of(arguments);  // so that a slip is reported before the data is read
  const Job job = prepare_job(options, {}, terminal.progress());
  terminal.print_notes(job.notes());
  std::vector<uint16_t> classes;
  if (!arguments.truth.empty()) {
    classes = read_classes(job.data(), find_column(job.data().table(), arguments.truth), terminal.progress());
  }

  const std::unique_ptr<Backend> backend = job.device().make_backend();
  Fitter fitter{job.data(), *backend, terminal.progress()};
  Watcher watcher(arguments, fitter);
  const Fit result = fit(job.plan, fitter, std::ref(watcher));
  FitReport report{job.data(), job.working_backend(), result.best, result.scores};
  report.halt = watcher.halt;
  if (!classes.empty()) {
    report.adjusted_rand_index =
        adjusted_rand_index(classes, backend->label(*result.best.last->model).clusters);
  }
  if (arguments.timing) {
    report.timing_ms = {{"load", job.dataset->load_ms},       {"read", job.dataset->read_ms},
                        {"index", job.device().index_ms},     {"transfer", job.device().transfer_ms},
                        {"start", result.start_ms},           {"assign", fitter.times.assign},
                        {"update", fitter.times.update},      {"stop_test", fitter.times.stop_test},
                        {"iterations", result.iterations_ms}, {"total", total.elapsed_ms()}};
  }
  std::vector<std::string> notes = doubts_about(job, *result.best.last);
  for (const auto& [kind, path] : exports) {
    export_file(kind, path, report, fitter);
    notes.push_back(export_caveat(kind, path, report));
  }
  if (!arguments.save.empty())
    save_workspace(arguments.save, job, watcher, result.best_index, fitter.progress);
  if (!arguments.trace.empty()) {
    // A run repeats bit for bit, so the best of several is made again and the others' steps are never held.
    const bool held = !watcher.runs[result.best_index].empty();
    Watcher again(arguments, fitter);
    if (!held) fit({job.plan.settings, {job.plan.starts[result.best_index]}}, fitter, std::ref(again));
    check::write_trace(arguments.trace, held ? watcher.runs[result.best_index] : again.runs[0], job.data());
  }
  if (!arguments.breakpoints.empty() && !watcher.halt) notes.emplace_back("no breakpoint was hit.");
  notes.push_back(job.device().takeover());
  terminal.print_notes(notes);
  terminal.print_result(arguments.json ? as_json(report) : as_text(report));
  return 0;
}

}  // namespace kstep::cli
