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
      easels_{Easel(mailbox_), Easel(mailbox_)},
      keeper_(mailbox_, [this](std::string text) { notice_ = std::move(text); }),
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
    wants_data_for_ = missing.archive_path;
  } catch (const std::exception&) {
    wants_data_for_.clear();
  }
}

void Workspace::tick(double now_s) {
  if (mailbox_.deliver()) ++revision_;
  if (!loader_.busy()) {
    for (const Command& command : std::exchange(waiting_, {})) execute(command);
  }
  if (job() == nullptr) return;
  const bool was_playing = player_.playing();
  if (player_.tick(now_s) || was_playing != player_.playing()) ++revision_;
  if (player_.rival() == nullptr) easels_[1].clear();
  follow_step();
  keeper_.tick(now_s, stamp(), [this] { return archive(); });
}

void Workspace::follow_step() {
  inspector_.follow(player_, shown_step(), view_, aim_);
  if (!aim_ || !aim_->pins || inspector_.aimed() == nullptr) return;
  const std::optional<uint32_t> point = *inspector_.aimed();
  view_.probe = point ? std::optional(job()->data().row_of(*point)) : std::nullopt;
  if (!point) deselect();
  aim_.reset();
  ++revision_;
  inspector_.follow(player_, shown_step(), view_, aim_);
}

bool Workspace::settled() const {
  return !loader_.busy() && !chores_.busy() && !sweeper_.busy() && !keeper_.worker().busy() &&
         (player_.playing() || (player_.arrived() && !inspector_.pending()));
}

std::optional<Progress::State> Workspace::progress() const {
  for (const std::optional<Progress::State>& state :
       {loader_.progress(), player_.progress(), keeper_.worker().progress(), chores_.progress(),
        sweeper_.progress(), easels_[0].worker().progress(), easels_[1].worker().progress(),
        inspector_.progress()}) {
    if (state) return state;
  }
  return std::nullopt;
}

void Workspace::cancel() {
  for (Worker* worker : {&loader_, &chores_, &sweeper_}) worker->cancel();
  player_.pause();
  inspector_.cancel();
  keeper_.cancel();
  aim_.reset();
  waiting_.clear();
  ++settings_revision_;
  if (job() != nullptr) asked_ = job()->recipe;
}

void Workspace::stand(Standing standing) {
  const RunPtr left = player_.standing().run;
  const RunPtr run = standing.run;
  const Job& job = *run->job;
  player_.stand(std::move(standing));
  ++settings_revision_;
  asked_ = job.recipe;
  draft_.reset();
  problem_.reset();
  notice_.clear();
  if (view_.solo && !player_.step()->model->index_of(*view_.solo)) view_.solo.reset();

  // A sweep holds for every k, and for nothing else that changes.
  Recipe but_for_k = job.recipe;
  if (left) but_for_k.k = left->job->recipe.k;
  if (!left || left->job->loaded != job.loaded || left->job->recipe != but_for_k) {
    sweeper_.cancel();
    sweep_runs_.clear();
  }
  if (left && left->job->loaded == job.loaded) return;
  show_plane(run->plane);
  const std::optional<size_t> truth =
      left && left->job->loaded->table == job.loaded->table ? view_.truth : std::nullopt;
  const bool colour = view_.colouring == Colouring::truth;
  use_truth(std::nullopt, false);
  if (truth) use_truth(truth, colour);
}

void Workspace::change(Standing standing) {
  constexpr size_t kMostUndos = 500;
  if (undone_to_.size() == kMostUndos) undone_to_.erase(undone_to_.begin());
  undone_to_.push_back(player_.standing());
  redone_to_.clear();
  ++changes_;
  stand(std::move(standing));
  if (player_.step()->phase == Phase::edit) player_.move(1);  // to show what it has done
  hand_made_ = hand_made_ || (!player_.run().repeatable && player_.run().job->plan.starts.size() == 1);
}

void Workspace::show_plane(std::shared_ptr<const Plane> plane) {
  view_.plane = std::move(plane);
  view_.offset = {};
  view_.zoom = 1;
  aim_.reset();
}

void Workspace::use_truth(std::optional<size_t> column, bool colour) {
  if (!column) {
    view_.truth.reset();
    view_.classes.reset();
    if (view_.colouring == Colouring::truth) view_.colouring = Colouring::cluster;
    return;
  }
  chores_.submit([this, loaded = job()->loaded, column, colour](const Worker::Context& context) {
    const Classes classes =
        std::make_shared<std::vector<uint16_t>>(read_classes(loaded->data, *column, context.progress));
    context.reply([this, loaded, column, colour, classes] {
      if (loaded != job()->loaded) return;
      view_.truth = column;
      view_.classes = classes;
      if (colour) view_.colouring = Colouring::truth;
    });
  });
}

void Workspace::deselect() {
  view_.selected.reset();
  view_.rings_rows = false;
  if (view_.colouring == Colouring::responsibility) view_.colouring = Colouring::cluster;
}

Keeper::Stamp Workspace::stamp() const {
  Keeper::Stamp stamp{changes_};
  for (const RunPtr& run : player_.runs()) stamp.steps += run->steps().size();
  return stamp;
}

bool Workspace::precious() const {
  constexpr double kMomentMs = 10000;
  return unsaved() &&
         (hand_made_ || !keeper_.path().empty() || player_.spent_ms() - spent_before_ms_ > kMomentMs);
}

Archive Workspace::archive() const {
  Archive archive{player_.standing(), player_.breakpoints, view_, player_.speed()};
  archive.view.layers[static_cast<size_t>(Layer::keys)] = false;
  Standing& standing = archive.standing;
  for (RunPtr& run : standing.runs) {
    const RunPtr copy = std::make_shared<Run>(*run);
    if (standing.run == run) standing.run = copy;
    if (standing.rival == run) standing.rival = copy;
    run = copy;
  }
  return archive;
}

}  // namespace kstep
