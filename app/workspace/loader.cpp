// Prepares the next run on a worker, and then decides how the workspace takes it on.
#include "app/workspace/loader.h"

#include <algorithm>
#include <utility>

#include "app/document/forks.h"
#include "app/workspace/workspace.h"
#include "engine/base/parallel.h"
#include "engine/job/planes.h"

namespace kstep {
namespace {

constexpr size_t kDefaultK = 3;
// Runs on other columns or another scale each keep their own points. Above this many values that costs too
// much memory, so the earlier runs are replaced.
constexpr uint64_t kMostValuesKept = 2000000;

// The same kind of plane as `shown`, where the new data has it.
std::shared_ptr<const Plane> plane_for(const Job& job, const Job* earlier, std::shared_ptr<const Plane> shown,
                                       Progress& progress) {
  if (earlier == nullptr || earlier->data().point_set() != job.data().point_set())
    return usual_plane(job, progress);
  if (earlier->dataset == job.dataset) return shown;
  std::shared_ptr<const Plane> carried = carried_plane(*shown, earlier->data(), job, progress);
  return carried ? carried : usual_plane(job, progress);
}

// Apart from its circles.
bool same_start(const Job& a, const Job& b) {
  return a.dataset == b.dataset && a.options.init == b.options.init && a.options.seed == b.options.seed &&
         a.k() == b.k() && a.plan.starts.size() == b.plan.starts.size() && a.plan.refines == b.plan.refines &&
         a.options.truth == b.options.truth && a.options.where == b.options.where &&
         a.options.left_out == b.options.left_out;
}

// k-means has no use for circles, and goes on from the means at the cursor.
bool has_other_circles(const Job& earlier, const Job& next) {
  return earlier.options.circles != next.options.circles && next.plan.settings->model == ModelKind::gmm;
}

// Whether two sources differ at most in their codes for missing values, and so number their rows alike.
bool has_same_rows(const Source& a, Source b) {
  b.missing = a.missing;
  return a == b;
}

// Whether the runs of `open` can stay in the list beside those of `next`.
bool keeps_runs(const Job& open, const Job& next) {
  const Dataset& data = open.data();
  const bool has_other_codes = has_same_rows(open.options.source, next.options.source) &&
                               open.options.source != next.options.source &&
                               data.table().rows == next.data().table().rows &&
                               data.table().columns.size() == next.data().table().columns.size();
  // A choice of rows can be undone at any size, since it is one step among many of an exploration.
  const bool has_other_rows = data.view().left_out != next.data().view().left_out;
  return (data.point_set() == next.data().point_set() || has_other_codes) &&
         (open.dataset == next.dataset || has_other_rows || data.n() * data.d() <= kMostValuesKept);
}

// Recovered work came from a workspace file. This is the version of that file that a save may replace. If the
// file was saved after the autosave, it is an empty version, which matches nothing, so that saving asks
// first.
FileVersion version_behind_autosave(const std::string& original_path, FileVersion autosave) {
  const FileVersion now = FileVersion::of(original_path).value_or(FileVersion());
  return now.modified_ns <= autosave.modified_ns ? now : FileVersion();
}

}  // namespace

// The limit on threads holds for the whole process, so it follows the options and is undone with them.
void Loader::request(FitOptions options) {
  if (options.threads != options_.threads) limit_threads(options.threads);
  options_ = std::move(options);
}

void Loader::use_machine(const FitOptions& machine) {
  FitOptions options = options_;
  options.device = machine.device;
  options.threads = machine.threads;
  request(std::move(options));
}

void Loader::follow_job() {
  if (const Job* job = workspace_.job()) request(job->options);
  workspace_.refresh_forms();
}

void Loader::start(Worker::Task task) {
  workspace_.player().pause();
  workspace_.notifications().answer(false);  // the question was about an earlier load
  preparing_options_ = false;
  deferred_.clear();
  workspace_.tasks().replace(TaskKind::load, std::move(task), [this] { cancel(); });
}

void Loader::cancel() {
  workspace_.tasks().cancel(TaskKind::load);
  workspace_.notifications().answer(false);
  deferred_.clear();
  follow_job();
}

bool Loader::can_be_superseded() const {
  const auto only_moves_cursor = [](const Deferred& each) {
    return std::holds_alternative<PlaybackCommand>(each.command);
  };
  return preparing_options_ && std::ranges::all_of(deferred_, only_moves_cursor);
}

bool Loader::has_ready() const {
  return !deferred_.empty() && !workspace_.tasks().busy(TaskKind::load) &&
         !workspace_.watch().is_starting() && !workspace_.notifications().question();
}

std::vector<Loader::Deferred> Loader::take_ready() {
  return has_ready() ? std::exchange(deferred_, {}) : std::vector<Deferred>();
}

void Loader::open_data(FitOptions options, std::shared_ptr<const Table> table) {
  PrepareHints hints;
  const Job* open = workspace_.job();
  if (open != nullptr && table == open->data().point_set()->table) {
    // Other columns of the open table are a change of options, and keep the runs.
    hints.job = workspace_.player().run().job;
    hints.point_set = open->data().point_set();
    options.left_out = open->options.left_out;
  } else if (table) {
    hints.point_set = point_set_of(std::move(table));
  }
  request(std::move(options));
  prepare(std::move(hints), true);
}

void Loader::change_options(FitOptions options, bool new_start) {
  const Job* open = workspace_.job();
  if (open != nullptr && !has_same_rows(open->options.source, options.source)) options.left_out = {};
  request(std::move(options));
  prepare({.job = workspace_.job() != nullptr ? workspace_.player().run().job : nullptr}, !new_start);
}

void Loader::prepare(PrepareHints hints, bool may_fork) {
  hints.usual_k = kDefaultK;
  hints.adapt = workspace_.host().adapt_device;
  // With restarts or --refine, whole runs are computed when they are opened. If the cursor is still at the
  // start, they are all computed again, since other settings may favour another restart or other repairs.
  may_fork =
      may_fork && hints.job &&
      (workspace_.player().cursor() > 0 || (hints.job->plan.starts.size() == 1 && !hints.job->plan.refines));
  const bool start_is_edited = may_fork && !workspace_.player().steps().front()->edit.empty();
  start([this, options = options_, hints = std::move(hints), may_fork, start_is_edited,
         shown = workspace_.view().main_pane().plane,
         source = workspace_.command_source()](const Worker::Context& context) {
    const auto job = std::make_shared<const Job>(prepare_job(options, hints, context.progress));
    if (may_fork && same_start(*hints.job, *job)) {
      if (!has_other_circles(*hints.job, *job))
        return context.reply([this, job, source] { take_settings(job, source); });
      if (start_is_edited)  // means that were placed by hand stay where they are
        return context.reply(
            [this, job] { workspace_.commit(with_circles_of(workspace_.player().selection(), job)); });
    }
    std::shared_ptr<const Plane> plane = plane_for(*job, hints.job.get(), shown, context.progress);
    const Stopwatch watch;
    StartedRuns started = start_runs(job, std::move(plane), context.progress);
    const double compute_ms = started.steps[0].size() > 1 ? watch.elapsed_ms() : 0;
    context.reply([this, started = std::move(started), compute_ms, source] {
      take_starts(started, compute_ms, source);
    });
  });
  preparing_options_ = true;
}

void Loader::take_settings(const std::shared_ptr<const Job>& job, CommandSource source) {
  follow_job();  // first, since the new settings may not suit the run as it has been edited
  const Settings& old = *workspace_.job()->plan.settings;
  if (*job->plan.settings == old) return workspace_.notifications().clear_problem();
  Player& player = workspace_.player();
  const size_t cursor = player.cursor();
  const std::string words = describe_change(old, *job->plan.settings);
  workspace_.commit(with_settings(player.selection(), job));
  if (!words.empty() && source != CommandSource::lesson)
    workspace_.notifications().say("From here on: " + words);
  if (player.cursor() < cursor && player.arrived())
    player.move(1);  // the fork went back to before EM; show its new start
}

void Loader::take_starts(const StartedRuns& started, double compute_ms, CommandSource source) {
  const Job* open = workspace_.job();
  const bool has_other_truth = open == nullptr || open->options.truth != started.job->options.truth;
  const auto show_truth = [this, job = started.job] {
    workspace_.view_state().set_truth(job->truth(), job->dataset);
  };
  if (open != nullptr && keeps_runs(*open, *started.job)) {
    workspace_.view_state().forget_clusters();
    const bool had_names = !workspace_.player().run().cluster_names.empty();
    const bool is_refit = open->options.left_out != started.job->options.left_out;
    workspace_.commit(with_starts(workspace_.player().selection(), started));
    if (is_refit) workspace_.view_state().view().selected_rows = {};  // it has been used
    if (had_names && workspace_.player().run().cluster_names.empty())
      workspace_.notifications().say("A new start has new clusters. The names stay with the earlier run");
    workspace_.document().add_compute_time(compute_ms);
    if (has_other_truth) show_truth();
    return;
  }
  const bool same_rows = open != nullptr && open->data().point_set() == started.job->data().point_set();
  workspace_.replace_work(source, [this, started, compute_ms, same_rows, has_other_truth, show_truth] {
    Document& document = workspace_.document();
    const bool had_steps = document.version().steps > 1;
    workspace_.view_state().forget_clusters();
    if (!same_rows) {
      workspace_.view_state().forget_rows();
      workspace_.view_state().set_truth(std::nullopt, nullptr);
      std::vector<Breakpoint> breakpoints = document.breakpoints();
      std::erase_if(breakpoints, [](const Breakpoint& each) { return each.kind == Breakpoint::Kind::row; });
      document.set_breakpoints(std::move(breakpoints));
    }
    workspace_.reset(with_starts({}, started));
    document.add_compute_time(compute_ms);
    if (has_other_truth || !same_rows) show_truth();
    if (same_rows && had_steps)
      workspace_.notifications().warn(
          "The earlier runs were dropped: their points are too many to keep as well");
  });
}

void Loader::open_workspace(const std::string& path, const std::string& data_path, OpenAs open_as) {
  const auto take = [this, path, open_as](const Snapshot& snapshot, FileVersion version) {
    const std::shared_ptr<const Slide> slide = workspace_.view().slide;  // a lesson may open a workspace
    const std::string original_path = open_as == OpenAs::file        ? path
                                      : open_as == OpenAs::recovered ? snapshot.original_path
                                                                     : "";
    workspace_.restore(snapshot, original_path);
    workspace_.view_state().view().slide = slide;
    if (open_as == OpenAs::copy) return workspace_.document().add_input_file({path, kOpenWorkspaceRole});
    if (open_as == OpenAs::file) return workspace_.save_manager().expect(path, version);
    if (!original_path.empty())
      workspace_.save_manager().expect(original_path, version_behind_autosave(original_path, version));
    workspace_.document().mark_recovered();
    workspace_.autosaver().take_over(path);
    workspace_.notifications().say("Restored the unsaved work");
  };
  const OpenOptions open_options{.data_path = data_path,
                                 .device = options_.device,
                                 .threads = options_.threads,
                                 .adapt = workspace_.host().adapt_device};
  start(
      [this, path, open_options, take, source = workspace_.command_source()](const Worker::Context& context) {
        // Before reading, so that a change made meanwhile is seen as one.
        const FileVersion version = FileVersion::of(path).value_or(FileVersion());
        context.reply(
            [this, take, source, version, snapshot = read_workspace(path, open_options, context.progress)] {
              workspace_.replace_work(source, [take, snapshot, version] { take(snapshot, version); });
            });
      });
}

}  // namespace kstep
