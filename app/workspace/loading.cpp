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
  return related && shown->x.column == kMixedAxis && data.d() > 2 ? principal_plane_of(job, progress)
                                                                  : usual_plane(job, progress);
}

bool same_start(const Job& a, const Job& b) {
  return a.loaded == b.loaded && a.recipe.init == b.recipe.init && a.recipe.seed == b.recipe.seed &&
         a.k() == b.k() && a.plan.starts.size() == b.plan.starts.size();
}

}  // namespace

bool Workspace::would_replace_work(const Command& command) const {
  if (command[0] == "open" || command == Command{"recover"}) return true;
  if (command[0] != "set" || job() == nullptr || job()->data().n() * job()->data().d() <= kMostValuesKept)
    return false;
  return std::ranges::any_of(recipe_options(), [&](const Option& option) {
    return option.group != Option::Group::model && std::ranges::count(command, option.flag) > 0;
  });
}

void Workspace::begin_loading(Worker::Task task) {
  loader_.cancel();
  player_.pause();
  waiting_.clear();
  loader_.submit(std::move(task), [this] {
    waiting_.clear();
    if (job() != nullptr) asked_ = job()->recipe;
  });
}

void Workspace::load(Recipe recipe, Renewal renewal) {
  asked_ = std::move(recipe);
  const std::shared_ptr<const Job> open = player_.empty() ? nullptr : player_.run().job;
  const auto [offered_source, offered_table] = std::exchange(offered_, {});
  Known known{renewal == Renewal::data ? nullptr : open,
              offered_source == asked_.source ? offered_table : nullptr,
              kUsualK,
              {},
              adapt_device};
  if (open && known.table == open->loaded->table) known.job = open;
  // At the very beginning of a restart, other settings may make another restart the best.
  const bool may_fork =
      renewal != Renewal::start && open && (player_.cursor() > 0 || open->plan.starts.size() == 1);
  begin_loading([this, asked = asked_, known, may_fork, shown = view_.plane](const Worker::Context& context) {
    const std::shared_ptr<const Job>& earlier = known.job;
    const auto job = std::make_shared<const Job>(prepare_job(asked, known, context.progress));
    if (earlier && may_fork && same_start(*earlier, *job)) {
      context.reply([this, job] { take_settings(job); });
      return;
    }
    const auto plane = earlier && earlier->loaded == job->loaded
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
    const bool is_new_work = !earlier || earlier->loaded->table != job->loaded->table;
    context.reply([this, job, plane, starts, best, is_new_work] {
      take_starts(job, plane, starts, best, is_new_work);
    });
  });
}

void Workspace::take_settings(const std::shared_ptr<const Job>& job) {
  asked_ = this->job()->recipe;  // in case they do not suit the run as it has been edited
  if (*job->plan.settings == *this->job()->plan.settings) {
    ++settings_revision_;
    problem_.reset();
    return;
  }
  const size_t cursor = player_.cursor();
  const std::string words = words_for_change(*this->job()->plan.settings, *job->plan.settings);
  change(with_settings(player_.standing(), job));
  if (!words.empty() && !(tutor_ && tutor_->busy())) notice_ = "From here on: " + words;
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
    change(with_starts(player_.standing(), job, plane, starts, best));
    return;
  }
  const bool had_steps = stamp().steps > 1;
  begin_work(with_starts({}, job, plane, starts, best), "");
  if (had_steps) notice_ = "The earlier runs were dropped: their points are too many to keep as well";
}

void Workspace::begin_work(Standing standing, const std::string& path) {
  undone_to_.clear();
  redone_to_.clear();
  hand_made_ = false;
  spent_before_ms_ = player_.spent_ms();
  ++changes_;
  stand(std::move(standing));
  keeper_.begin(path, stamp());
}

void Workspace::restore(const Archive& archive, const std::string& path) {
  begin_work(archive.standing, path);
  chores_.cancel();
  player_.breakpoints = archive.breakpoints;
  player_.set_speed(archive.speed);
  player_.set_hit(archive.hit);
  view_ = archive.view;
  for (const Layer layer : {Layer::keys, Layer::menu}) view_.show(layer, false);
  if (view_.classes) return;
  use_truth(std::nullopt, false);
  use_truth(archive.view.truth, archive.view.colouring == Colouring::truth);
}

void Workspace::load_archive(const std::string& path, Reopening reopening, bool as_copy) {
  reopening.adapt = adapt_device;
  begin_loading([this, path, reopening, as_copy](const Worker::Context& context) {
    context.reply([this, path, as_copy, archive = read_archive(path, reopening, context.progress)] {
      const std::shared_ptr<const Slide> slide = view_.slide;
      restore(archive, as_copy ? "" : path);
      view_.slide = slide;
      if (keeper_.has_abandoned() && keeper_.autosave()->abandoned() == path) {
        keeper_.autosave()->take_over_abandoned();
        keeper_.begin(archive.home, std::nullopt);
        hand_made_ = true;
        notice_ = "Restored the unsaved work";
      }
    });
  });
}

}  // namespace kstep
