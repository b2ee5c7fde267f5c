// The one owner of a window's mutable state: commands in, replies in, and the move from one run to another.
#include "app/workspace/workspace.h"

#include <algorithm>
#include <utility>

#include "app/workspace/commands.h"
#include "engine/analysis/classes.h"

namespace kstep {

Workspace::Workspace(std::function<void()> wake)
    : mailbox_(std::move(wake), [this](const std::exception_ptr& failure) { report(failure); }),
      player_(mailbox_),
      inspector_(mailbox_),
      rasterizers_{AsyncRasterizer(mailbox_), AsyncRasterizer(mailbox_)},
      save_manager_(mailbox_, [this](std::string text) { notice_ = std::move(text); }),
      loader_(mailbox_),
      chores_(mailbox_),
      writer_(mailbox_),
      sweeper_(mailbox_) {}

void Workspace::execute(const Command& command) {
  if (command.empty()) return;
  const bool opens = command[0] == "open";
  if (ask_before && needs_save_prompt() && would_replace_work(command)) {
    player_.pause();
    return ask_before(command);
  }
  const auto spec = std::ranges::find(command_specs(), command[0], &CommandSpec::name);
  const bool only_looks = spec == command_specs().end() ||
                          (spec->scope != Scope::run && command[0] != "set" && command[0] != "reseed");
  if (lesson_player_ && (opens || !only_looks)) lesson_player_->interrupt();
  perform(command);
  if (lesson_player_ && problem_) lesson_player_->interrupt();  // the lesson is not to blame
}

void Workspace::perform(const Command& command) {
  ++revision_;
  try {
    const CommandSpec& spec = find_command(command);
    if (spec.scope == Scope::run && loader_.busy()) {
      waiting_.push_back(command);
      return;
    }
    if (spec.scope != Scope::anywhere && job() == nullptr) {
      if (loader_.busy()) return;  // there is no view to change yet
      throw InputError("no data is open. Open a file or a sample first.");
    }
    if (spec.scope == Scope::run) {  // the user has moved on
      problem_.reset();
      draft_.reset();
    }
    spec.run(*this, command);
  } catch (const std::exception&) {
    report(std::current_exception());
  }
}

void Workspace::report(const std::exception_ptr& failure) {
  ++revision_;
  ++settings_revision_;
  problem_ = Problem::of(failure);
  try {
    std::rethrow_exception(failure);
  } catch (const DataNotFound& missing) {
    wants_data_for_ = missing.workspace_path;
  } catch (const std::exception&) {
    wants_data_for_.clear();
  }
}

void Workspace::tick(double now_s) {
  if (mailbox_.deliver()) ++revision_;
  if (!loader_.busy()) {
    for (const Command& command : std::exchange(waiting_, {})) perform(command);
  }
  follow_lesson();
  if (job() == nullptr) return;
  if (const std::string takeover = job()->device().takeover();
      std::exchange(told_takeover_, takeover) != takeover) {
    notice_ = takeover;
    ++revision_;
  }
  const bool was_playing = player_.playing();
  if (player_.tick(now_s) || was_playing != player_.playing()) ++revision_;
  if (player_.compared() == nullptr) rasterizers_[1].clear();
  follow_step();
  follow_lesson();
  save_manager_.tick(now_s, stamp(), [this] { return snapshot(); });
}

void Workspace::follow_step() {
  if (player_.cursor() > 0) {
    view_.picks = 0;
    if (view_.tool == Tool::place) use_tool(Tool::pointer);
  }
  if (view_.picks == 0) {
    prelude_.reset();
  } else if (!prelude_ || prelude_->model->k() != view_.picks) {
    const Step& start = *player_.step();
    const auto first = start.model->means.begin();
    prelude_ =
        first_step(job()->data(), start.settings,
                   {start.model->d, {first, first + static_cast<ptrdiff_t>(view_.picks * start.model->d)}});
  }
  inspector_.follow(player_, shown_step(), view_, pick_);
  if (!pick_ || !pick_->pins || inspector_.picked() == nullptr) return;
  const std::optional<uint32_t> point = *inspector_.picked();
  view_.probe = point ? std::optional(job()->data().row_of(*point)) : std::nullopt;
  if (!point) deselect();
  pick_.reset();
  ++revision_;
  inspector_.follow(player_, shown_step(), view_, pick_);
}

bool Workspace::settled() const {
  return is_done() && !host_progress && !(lesson_player_ && lesson_player_->busy());
}

bool Workspace::is_done() const {
  return waiting_.empty() && !loader_.busy() && !chores_.busy() && !writer_.busy() && !sweeper_.busy() &&
         !save_manager_.worker().busy() &&
         (player_.playing() || (player_.arrived() && !inspector_.pending()));
}

std::optional<Progress::State> Workspace::progress() const {
  for (const std::optional<Progress::State>& state :
       {host_progress, loader_.progress(), player_.progress(), save_manager_.worker().progress(),
        writer_.progress(), chores_.progress(), sweeper_.progress(), rasterizers_[0].worker().progress(),
        rasterizers_[1].worker().progress(), inspector_.progress()}) {
    if (state) return state;
  }
  return std::nullopt;
}

void Workspace::cancel() {
  host_progress.reset();
  writer_.cancel();
  drop_tasks();
}

void Workspace::drop_tasks() {
  for (Worker* worker : {&loader_, &chores_, &sweeper_}) worker->cancel();
  player_.pause();
  inspector_.cancel();
  save_manager_.cancel();
  if (lesson_player_) lesson_player_->interrupt();
  pick_.reset();
  waiting_.clear();
  ++settings_revision_;
  if (job() != nullptr) asked_ = job()->options;
}

void Workspace::select_run(RunSelection selection) {
  const RunPtr left = player_.selection().run;
  const RunPtr run = selection.run;
  const Job& job = *run->job;
  player_.select_run(std::move(selection));
  ++settings_revision_;
  asked_ = job.options;
  draft_.reset();
  prelude_.reset();
  view_.picks = 0;
  view_.blank = Blank::nothing;
  problem_.reset();
  notice_.clear();
  if (view_.solo && !player_.step()->model->index_of(*view_.solo)) view_.solo.reset();

  // A sweep holds for every k, and for nothing else that changes.
  FitOptions but_for_k = job.options;
  if (left) but_for_k.k = left->job->options.k;
  if (!left || left->job->dataset != job.dataset || left->job->options != but_for_k) {
    sweeper_.cancel();
    sweep_runs_.clear();
  }
  if (left && left->job->dataset == job.dataset) return;
  const View shown = view_;
  show_plane(run->plane);
  if (left && frame_alike(*shown.plane, *view_.plane) &&
      (run->origin.starts_with("painted") || left->origin.starts_with("painted"))) {
    view_.zoom = shown.zoom;
    view_.offset = {shown.offset[0] * shown.plane->x.step / view_.plane->x.step,
                    shown.offset[1] * shown.plane->y.step / view_.plane->y.step};
  } else {
    use_tool(Tool::pointer);
  }
  const std::optional<size_t> truth =
      left && left->job->data().point_set()->table == job.data().point_set()->table ? view_.truth
                                                                                    : std::nullopt;
  const bool colour = view_.colouring == Colouring::truth;
  use_truth(std::nullopt, false);
  if (truth) use_truth(truth, colour);
}

void Workspace::change(RunSelection selection) {
  constexpr size_t kMostUndos = 500;
  if (undone_to_.size() == kMostUndos) undone_to_.erase(undone_to_.begin());
  undone_to_.push_back(player_.selection());
  redone_to_.clear();
  ++changes_;
  select_run(std::move(selection));
  if (player_.step()->phase == Phase::edit) player_.move(1);  // to show what it has done
}

void Workspace::show_plane(std::shared_ptr<const Plane> plane) {
  view_.plane = std::move(plane);
  view_.offset = {};
  view_.zoom = 1;
  pick_.reset();
}

void Workspace::use_truth(std::optional<size_t> column, bool colour) {
  if (!column) {
    view_.truth.reset();
    view_.classes.reset();
    if (view_.colouring == Colouring::truth) view_.colouring = Colouring::cluster;
    return;
  }
  chores_.submit([this, dataset = job()->dataset, column, colour](const Worker::Context& context) {
    const Classes classes =
        std::make_shared<std::vector<uint16_t>>(read_classes(dataset->data, *column, context.progress));
    context.reply([this, dataset, column, colour, classes] {
      if (dataset != job()->dataset) return;
      view_.truth = column;
      view_.classes = classes;
      if (colour) view_.colouring = Colouring::truth;
    });
  });
}

void Workspace::use_tool(Tool tool) {
  view_.tool = tool;
  view_.blank = Blank::nothing;
}

void Workspace::deselect() {
  view_.selected.reset();
  view_.rings_rows = false;
  if (view_.colouring == Colouring::responsibility) view_.colouring = Colouring::cluster;
}

SaveManager::Stamp Workspace::stamp() const {
  SaveManager::Stamp stamp{changes_};
  for (const RunPtr& run : player_.runs()) stamp.steps += run->steps().size();
  return stamp;
}

bool Workspace::needs_save_prompt() const {
  constexpr double kMomentMs = 10000;
  return unsaved() &&
         (hand_made_ || !save_manager_.path().empty() || player_.spent_ms() - spent_before_ms_ > kMomentMs);
}

Snapshot Workspace::snapshot() const {
  return copy_of({player_.selection(), player_.breakpoints, view_, player_.speed(), player_.hit()});
}

}  // namespace kstep
