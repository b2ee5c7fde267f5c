// The one owner of a window's mutable state: loading, and the tasks that run beside the stepping.
#include "app/workspace/workspace.h"

#include <algorithm>
#include <utility>

#include "app/workspace/commands.h"
#include "engine/analysis/classes.h"
#include "engine/base/errors.h"

namespace kstep {
namespace {

constexpr size_t kUsualK = 3;
constexpr size_t kMostColumnsAsPair = 4;  // with more, the first two say little

std::shared_ptr<const Plane> principal_plane_of(const Job& job, Progress& progress) {
  const Dataset& data = job.data();
  progress.begin("Finding the principal components", blocks_for(data.n()));
  Model middle{data.d()};
  for (const Feature& feature : data.features()) middle.means.push_back(feature.mean);
  const Sums sums = job.device().make_backend()->moments(middle, false, progress);
  return std::make_shared<Plane>(principal_plane(data, sums.means, sums.scatters));
}

// The same kind of plane as before, where the new data has it.
std::shared_ptr<const Plane> plane_for(const Job& job, const Job* earlier, const Plane* shown,
                                       Progress& progress) {
  const Dataset& data = job.data();
  const bool related = earlier != nullptr && earlier->loaded->table == job.loaded->table;
  if (related && shown->x.column >= 0 && shown->y.column >= 0) {
    const auto place = [&](const Axis& axis) {
      const size_t column = earlier->data().columns()[static_cast<size_t>(axis.column)];
      return static_cast<size_t>(std::ranges::find(data.columns(), column) - data.columns().begin());
    };
    if (place(shown->x) < data.d() && place(shown->y) < data.d()) {
      return std::make_shared<Plane>(column_plane(data, place(shown->x), place(shown->y)));
    }
  }
  if (data.d() > (related && shown->x.column == kMixedAxis ? 2 : kMostColumnsAsPair)) {
    return principal_plane_of(job, progress);
  }
  return std::make_shared<Plane>(column_plane(data, 0, 1));
}

// Whether the new job's k-means is the old one's, step for step, so that the run can branch where it is.
bool same_kmeans(const Job& a, const Job& b) {
  const Settings& x = *a.plan.settings;
  const Settings& y = *b.plan.settings;
  return a.loaded == b.loaded && a.recipe.init == b.recipe.init && a.recipe.seed == b.recipe.seed &&
         a.k() == b.k() && a.plan.starts.size() == 1 && b.plan.starts.size() == 1 &&
         a.plan.starts[0].model == b.plan.starts[0].model && !a.plan.starts[0].model.is_mixture() &&
         x.empty == y.empty && x.kmeans == y.kmeans;
}

}  // namespace

Workspace::Workspace(std::function<void()> wake)
    : mailbox_(std::move(wake), [this](const std::exception_ptr& failure) { report(failure); }),
      player_(mailbox_),
      easel_(mailbox_),
      loader_(mailbox_),
      chores_(mailbox_),
      sweeper_(mailbox_) {}

void Workspace::execute(const Command& command) {
  if (command.empty()) return;
  ++revision_;
  try {
    const CommandSpec& spec = find_command(command);
    if (spec.scope == Scope::run && loader_.busy()) {
      waiting_.push_back(command);
      return;
    }
    if (spec.scope != Scope::anywhere && !job_) {
      if (loader_.busy()) return;  // there is no view to change yet
      throw InputError("no data is open. Open a file or a sample first.");
    }
    if (spec.scope == Scope::run) problem_.reset();  // the user has moved on
    spec.run(*this, command);
  } catch (const std::exception&) {
    report(std::current_exception());
  }
}

void Workspace::report(const std::exception_ptr& failure) {
  ++revision_;
  ++settings_revision_;
  problem_ = Problem::of(failure);
}

void Workspace::tick(double now_s) {
  if (mailbox_.deliver()) ++revision_;
  if (!loader_.busy()) {
    for (const Command& command : std::exchange(waiting_, {})) execute(command);
  }
  const bool was_playing = player_.playing();
  if (player_.tick(now_s) || was_playing != player_.playing()) ++revision_;
  measure_agreement();
}

bool Workspace::settled() const {
  return !loader_.busy() && !chores_.busy() && !sweeper_.busy() && (player_.arrived() || player_.playing());
}

std::optional<Progress::State> Workspace::progress() const {
  for (const Worker* worker : {&loader_, &player_.worker(), &chores_, &sweeper_, &easel_.worker()}) {
    if (std::optional<Progress::State> state = worker->progress()) return state;
  }
  return std::nullopt;
}

void Workspace::cancel() {
  for (Worker* worker : {&loader_, &chores_, &sweeper_}) worker->cancel();
  player_.pause();
  waiting_.clear();
  ++settings_revision_;
  if (!agreement_.index) agreement_ = {};
  if (job_) asked_ = job_->recipe;
}

void Workspace::load(Recipe recipe, bool fresh) {
  loader_.cancel();
  player_.pause();
  waiting_.clear();
  asked_ = std::move(recipe);
  const auto [offered_source, offered_table] = std::exchange(offered_, {});
  Known known{fresh ? nullptr : job_, offered_source == asked_.source ? offered_table : nullptr, kUsualK};
  if (job_ && known.table == job_->loaded->table) known.job = job_;
  const auto task = [this, asked = asked_, known, shown = view_.plane](const Worker::Context& context) {
    const std::shared_ptr<const Job>& earlier = known.job;
    const auto job = std::make_shared<const Job>(prepare_job(asked, known, context.progress));
    if (earlier && same_kmeans(*earlier, *job)) {
      context.reply([this, job] {
        adopt(job, nullptr);
        player_.branch(job->plan.settings);
      });
      return;
    }
    const bool same_data = earlier && earlier->loaded == job->loaded;
    const auto plane = same_data ? nullptr : plane_for(*job, earlier.get(), shown.get(), context.progress);
    const std::unique_ptr<Backend> backend = job->device().make_backend();
    Fitter fitter{job->data(), *backend, context.progress};
    std::vector<std::vector<StepPtr>> runs(job->plan.starts.size());
    size_t best = 0;
    if (runs.size() == 1) {
      runs[0] = {first_step(job->data(), job->plan.settings, choose_start(job->plan.starts[0], fitter))};
    } else {
      best = fit(job->plan, fitter, [&](size_t restart, const StepPtr& step) {
               runs[restart].push_back(step);
             }).best_index;
    }
    context.reply([this, job, plane, runs, best] {
      adopt(job, plane);
      player_.begin(job->loaded, runs, best);
    });
  };
  loader_.submit(task, [this] {
    waiting_.clear();
    if (job_) asked_ = job_->recipe;
  });
}

void Workspace::adopt(const std::shared_ptr<const Job>& job, std::shared_ptr<const Plane> plane) {
  const std::shared_ptr<const Job> earlier = std::exchange(job_, job);
  ++settings_revision_;
  problem_.reset();
  notice_.clear();
  // A sweep holds for every k, and for nothing else that changes.
  Recipe but_for_k = job->recipe;
  if (earlier) but_for_k.k = earlier->recipe.k;
  if (!earlier || earlier->loaded != job->loaded || earlier->recipe != but_for_k) {
    sweeper_.cancel();
    sweep_runs_.clear();
  }
  if (!plane) return;
  show_plane(std::move(plane));
  const std::optional<size_t> truth =
      earlier && earlier->loaded->table == job->loaded->table ? view_.truth : std::nullopt;
  const bool colour = view_.colour_by_truth;
  use_truth(std::nullopt, false);
  if (truth) use_truth(truth, colour);
}

void Workspace::show_plane(std::shared_ptr<const Plane> plane) {
  view_.plane = std::move(plane);
  view_.offset = {};
  view_.zoom = 1;
}

void Workspace::show_principal_plane() {
  if (job_->data().d() < 3)
    throw InputError("principal components need three or more columns. This view shows all there is.");
  chores_.submit([this, job = job_](const Worker::Context& context) {
    context.reply([this, job, plane = principal_plane_of(*job, context.progress)] {
      if (job->loaded == job_->loaded) show_plane(plane);
    });
  });
}

void Workspace::use_truth(std::optional<size_t> column, bool colour) {
  if (!column) {
    view_.truth.reset();
    view_.classes.reset();
    view_.colour_by_truth = false;
    return;
  }
  chores_.submit([this, loaded = job_->loaded, column, colour](const Worker::Context& context) {
    const Classes classes =
        std::make_shared<std::vector<uint16_t>>(read_classes(loaded->data, *column, context.progress));
    context.reply([this, loaded, column, colour, classes] {
      if (loaded != job_->loaded) return;
      view_.truth = column;
      view_.classes = classes;
      view_.colour_by_truth = colour;
    });
  });
}

std::optional<double> Workspace::agreement() const {
  const bool current =
      job_ && agreement_.classes == view_.classes && agreement_.labelling == player_.step()->labelling;
  return current ? agreement_.index : std::nullopt;
}

// It takes a pass and a label for each point, so it waits until the cursor has come to rest.
void Workspace::measure_agreement() {
  if (!view_.classes || chores_.busy() || !player_.arrived()) return;
  const ModelPtr& labelling = player_.step()->labelling;
  if (!labelling || (agreement_.labelling == labelling && agreement_.classes == view_.classes)) return;
  agreement_ = {labelling, view_.classes};
  chores_.submit([this, loaded = job_->loaded, asked = agreement_](const Worker::Context& context) {
    context.progress.begin("Comparing with the classes");
    const Labels labels = loaded->device.make_backend()->label(*asked.labelling);
    context.reply(
        [this, index = adjusted_rand_index(*asked.classes, labels.clusters)] { agreement_.index = index; });
  });
}

void Workspace::start_sweep(KRange range) {
  require_sweepable(job_->plan, range, job_->data());
  sweeper_.cancel();
  sweep_runs_.clear();
  sweep_range_ = range;
  sweeper_.submit([this, job = job_, range](const Worker::Context& context) {
    const std::unique_ptr<Backend> backend = job->device().make_backend();
    Fitter fitter{job->data(), *backend, context.progress};
    sweep(job->plan, range, fitter,
          [&](const SweepRun& run) { context.reply([this, run] { sweep_runs_.push_back(run); }); });
  });
}

void Workspace::start_export(ExportKind kind, const std::string& path) {
  check_export(kind, path, job_->recipe);
  std::vector<StepPtr> steps(player_.steps().begin(),
                             player_.steps().begin() + static_cast<ptrdiff_t>(player_.cursor()) + 1);
  while (!steps.empty() && !steps.back()->is_assignment()) steps.pop_back();
  if (steps.empty() && kind != ExportKind::scaled) {
    throw InputError("no point has a cluster yet, so there is nothing to export. Take a step first.");
  }
  chores_.submit([this, job = job_, outcome = outcome_of(steps), kind, path](const Worker::Context& context) {
    const std::unique_ptr<Backend> backend = job->device().make_backend();
    Fitter fitter{job->data(), *backend, context.progress};
    const FitReport report{job->data(), job->device().kind, outcome};
    export_file(kind, path, report, fitter);
    const std::string name = path.substr(path.find_last_of('/') + 1);
    context.reply([this, name, caveat = export_caveat(kind, path, report)] {
      notice_ = "Saved " + name + (caveat.empty() ? "" : ", but " + caveat);
    });
  });
}

}  // namespace kstep
