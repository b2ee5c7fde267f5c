// How a workspace takes on other data, another start, other settings, or a saved workspace.
#include <algorithm>
#include <utility>

#include "app/workspace/workspace.h"

namespace kstep {
namespace {

constexpr size_t kUsualK = 3;
// Runs on other columns or another scale keep their own points, which is too dear above so many values.
constexpr uint64_t kMostValuesKept = 2000000;

// The same kind of plane as before, where the new data has it.
std::shared_ptr<const Plane> plane_for(const Job& job, const Job* earlier, const Plane* shown,
                                       Progress& progress) {
  const Dataset& data = job.data();
  const bool related =
      earlier != nullptr && earlier->data().point_set()->table == job.data().point_set()->table;
  if (related && shown->x.column >= 0 && shown->y.column >= 0) {
    const auto place = [&](const Axis& axis) {
      const size_t column = earlier->data().columns()[static_cast<size_t>(axis.column)];
      return static_cast<size_t>(std::ranges::find(data.columns(), column) - data.columns().begin());
    };
    if (place(shown->x) < data.d() && place(shown->y) < data.d()) {
      return std::make_shared<Plane>(column_plane(data, place(shown->x), place(shown->y)));
    }
  }
  return related && shown->x.column == kMixedAxis && data.d() > 2 ? principal_plane_of(job, progress)
                                                                  : usual_plane(job, progress);
}

bool same_start(const Job& a, const Job& b) {
  return a.dataset == b.dataset && a.options.init == b.options.init && a.options.seed == b.options.seed &&
         a.k() == b.k() && a.plan.starts.size() == b.plan.starts.size();
}

}  // namespace

bool Workspace::would_replace_work(const Command& command) const {
  if (command[0] == "open" || command == Command{"recover"}) return true;
  if (command[0] != "set" || job() == nullptr || job()->data().n() * job()->data().d() <= kMostValuesKept)
    return false;
  return std::ranges::any_of(option_table(), [&](const Option& option) {
    return option.group != Option::Group::model && std::ranges::count(command, option.flag) > 0;
  });
}

void Workspace::begin_loading(Worker::Task task) {
  loader_.cancel();
  player_.pause();
  waiting_.clear();
  loader_.submit(std::move(task), [this] {
    waiting_.clear();
    if (job() != nullptr) asked_ = job()->options;
  });
}

void Workspace::load(FitOptions options, Renewal renewal) {
  asked_ = std::move(options);
  const std::shared_ptr<const Job> open = player_.empty() ? nullptr : player_.run().job;
  const auto [offered_source, offered_table] = std::exchange(offered_, {});
  PrepareHints hints{renewal == Renewal::data ? nullptr : open,
                     offered_table && offered_source == asked_.source ? point_set_of(offered_table) : nullptr,
                     kUsualK,
                     {},
                     adapt_device};
  if (open && hints.point_set && hints.point_set->table == open->data().point_set()->table) hints.job = open;
  // At the very beginning of a restart, other settings may make another restart the best.
  const bool may_fork =
      renewal != Renewal::start && open && (player_.cursor() > 0 || open->plan.starts.size() == 1);
  begin_loading([this, asked = asked_, hints, may_fork, shown = view_.plane](const Worker::Context& context) {
    const std::shared_ptr<const Job>& earlier = hints.job;
    const auto job = std::make_shared<const Job>(prepare_job(asked, hints, context.progress));
    if (earlier && may_fork && same_start(*earlier, *job)) {
      context.reply([this, job] { take_settings(job); });
      return;
    }
    const auto plane = earlier && earlier->dataset == job->dataset
                           ? shown
                           : plane_for(*job, earlier.get(), shown.get(), context.progress);
    const std::unique_ptr<Backend> backend = job->device().make_backend();
    Fitter fitter{job->data(), *backend, context.progress};
    std::vector<std::vector<StepPtr>> starts(job->plan.starts.size());
    size_t best = 0;
    size_t kept = 0;
    if (starts.size() == 1) {
      starts[0] = {first_step(job->data(), job->plan.settings, choose_start(job->plan.starts[0], fitter))};
    } else {
      best = fit(job->plan, fitter, [&](size_t restart, const StepPtr& step) {
               require_room_to_keep(kept++, *step);
               starts[restart].push_back(step);
               return false;
             }).best_index;
    }
    const bool is_new_work = !earlier || earlier->data().point_set()->table != job->data().point_set()->table;
    context.reply([this, job, plane, starts, best, is_new_work] {
      take_starts(job, plane, starts, best, is_new_work);
    });
  });
}

void Workspace::take_settings(const std::shared_ptr<const Job>& job) {
  asked_ = this->job()->options;  // in case they do not suit the run as it has been edited
  if (*job->plan.settings == *this->job()->plan.settings) {
    ++settings_revision_;
    problem_.reset();
    return;
  }
  const size_t cursor = player_.cursor();
  const std::string words = words_for_change(*this->job()->plan.settings, *job->plan.settings);
  change(with_settings(player_.selection(), job));
  if (!words.empty() && !(lesson_player_ && lesson_player_->busy())) notice_ = "From here on: " + words;
  hand_made_ = hand_made_ || cursor > 0;
  if (player_.cursor() < cursor && player_.arrived()) player_.move(1);  // EM begins again
}

void Workspace::take_starts(const std::shared_ptr<const Job>& job, const std::shared_ptr<const Plane>& plane,
                            const std::vector<std::vector<StepPtr>>& starts, size_t best, bool is_new_work) {
  deselect();
  view_.solo.reset();
  view_.hidden.clear();
  if (is_new_work) {
    view_.probe.reset();
    std::erase_if(player_.breakpoints, [](const Breakpoint& b) { return b.kind == Breakpoint::Kind::row; });
    begin_work(with_starts({}, job, plane, starts, best), "");
    return;
  }
  const Dataset& old = this->job()->data();
  if (&old == &job->data() || old.n() * old.d() <= kMostValuesKept) {
    change(with_starts(player_.selection(), job, plane, starts, best));
    return;
  }
  const bool had_steps = stamp().steps > 1;
  begin_work(with_starts({}, job, plane, starts, best), "");
  if (had_steps) notice_ = "The earlier runs were dropped: their points are too many to keep as well";
}

void Workspace::begin_work(RunSelection selection, const std::string& path) {
  undone_to_.clear();
  redone_to_.clear();
  hand_made_ = false;
  spent_before_ms_ = player_.spent_ms();
  ++changes_;
  select_run(std::move(selection));
  save_manager_.begin(path, stamp());
}

void Workspace::restore(const Snapshot& snapshot, const std::string& path) {
  begin_work(snapshot.selection, path);
  chores_.cancel();
  player_.breakpoints = snapshot.breakpoints;
  player_.set_speed(snapshot.speed);
  player_.set_hit(snapshot.hit);
  view_ = snapshot.view;
  for (const Layer layer : {Layer::keys, Layer::menu}) view_.show(layer, false);
  if (view_.classes) return;
  use_truth(std::nullopt, false);
  use_truth(snapshot.view.truth, snapshot.view.colouring == Colouring::truth);
}

void Workspace::load_workspace(const std::string& path, OpenOptions open_options, bool as_copy) {
  open_options.adapt = adapt_device;
  begin_loading([this, path, open_options, as_copy](const Worker::Context& context) {
    context.reply([this, path, as_copy, snapshot = read_workspace(path, open_options, context.progress)] {
      const std::shared_ptr<const Slide> slide = view_.slide;
      restore(snapshot, as_copy ? "" : path);
      view_.slide = slide;
      if (save_manager_.has_abandoned() && save_manager_.autosave()->abandoned() == path) {
        save_manager_.autosave()->take_over_abandoned();
        save_manager_.begin(snapshot.home, std::nullopt);
        hand_made_ = true;
        notice_ = "Restored the unsaved work";
      }
    });
  });
}

}  // namespace kstep
