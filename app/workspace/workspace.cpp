// Takes in commands and the workers' replies, and keeps the parts of a workspace in line with one another.
#include "app/workspace/workspace.h"

#include <algorithm>
#include <utility>

#include "app/commands/parser.h"
#include "app/workspace/handlers/handlers.h"
#include "engine/backends/cpu_note.h"

namespace kstep {

Workspace::Workspace(std::function<void()> wake)
    : tasks_(std::move(wake), [this](const std::exception_ptr& failure) { notifications_.report(failure); }) {
  resize_rasterizers();
}

void Workspace::execute(const Command& command, CommandSource source) {
  // A lesson's commands would undo or confuse what the user does, so the rest of its page is left out.
  const Needs needs = needs_of(command);
  const bool may_interrupt = source != CommandSource::lesson;
  const bool changes_work = needs == Needs::run || needs == Needs::options ||
                            command_as<cmd::Open, FileCommand>(command) != nullptr;
  if (lesson_ && may_interrupt && changes_work) lesson_->interrupt();
  if (source == CommandSource::user && (needs == Needs::run || needs == Needs::options))
    has_users_changes_ = true;
  dispatch(command, source);
  if (lesson_ && may_interrupt && notifications_.problem()) lesson_->interrupt();
}

void Workspace::execute_text(const Words& words) {
  try {
    if (!words.empty()) execute(parse_command(words));
  } catch (const InputError&) {
    if (lesson_) lesson_->interrupt();
    notifications_.report(std::current_exception());
  }
}

bool Workspace::must_wait(Needs needs) const {
  if (!tasks_.busy(TaskKind::load)) return false;
  switch (needs) {
    case Needs::nothing: return false;
    case Needs::data: return job() == nullptr;
    case Needs::options: return !loader_.can_be_superseded();
    case Needs::run: break;
  }
  return true;
}

void Workspace::dispatch(const Command& command, CommandSource source) {
  ++revision_;
  const Needs needs = needs_of(command);
  // Until a watched program has sent its start, a step would be one of kstep's own run.
  const bool steps_too_soon =
      watch_.is_starting() && needs == Needs::run && std::holds_alternative<PlaybackCommand>(command);
  if (must_wait(needs) || steps_too_soon) return loader_.defer({command, source});
  const CommandSource outer = std::exchange(source_, source);
  try {
    if (job() == nullptr && (needs == Needs::data || needs == Needs::run)) throw no_data_error();
    if (needs == Needs::run) {  // the user has moved on
      notifications_.clear_problem();
      view_state_.set_draft(nullptr);
    }
    std::visit([this](const auto& group) { handle(*this, group); }, command);
  } catch (const std::exception&) {
    notifications_.report(std::current_exception());
  }
  source_ = outer;
  resize_rasterizers();
}

void Workspace::update(double now_s) {
  if (tasks_.mailbox().deliver()) ++revision_;
  for (const Loader::Deferred& deferred : loader_.take_ready()) dispatch(deferred.command, deferred.source);
  advance_lesson(*this);
  if (job() == nullptr) return;
  announce_takeover();
  const bool was_playing = player_.playing();
  if (player_.update(now_s) || was_playing != player_.playing()) ++revision_;
  if (watch_.follow(document_, player_)) ++revision_;
  document_.add_compute_time(player_.take_compute_ms());
  follow_cursor();
  advance_lesson(*this);
  resize_rasterizers();
  autosaver_.update(now_s, [this] { return snapshot(); });
}

// The CPU may take over from the GPU in mid-run, or before the start.
void Workspace::announce_takeover() {
  std::string takeover = job()->device().takeover();
  for (const std::string& note : job()->notes()) {
    if (note.starts_with(kCpuNoteStart)) takeover = note;
  }
  if (std::exchange(announced_takeover_, takeover) != takeover && !takeover.empty())
    notifications_.say(as_flags(takeover));
}

// A spare rasterizer is emptied and not destroyed, since that would wait for its thread.
void Workspace::resize_rasterizers() {
  const size_t panes = view().panes.size();
  while (rasterizers_.size() < panes) rasterizers_.emplace_back(tasks_.mailbox());
  for (size_t spare = panes; spare < rasterizers_.size(); ++spare) rasterizers_[spare].clear();
}

void Workspace::follow_cursor() {
  view_state_.follow_cursor(player_.run(), player_.cursor());
  inspector_.follow(player_, shown_step(), view(), view_state_.pick());
  linked_tables_.follow(job()->dataset, shown_step(), view());
  findings_.follow(player_.run());
  renew_separating_plane(*this);
  const std::optional<PickRequest>& pick = view_state_.pick();
  if (!pick || !pick->from_click || inspector_.picked() == nullptr) return;
  // A click has been answered: it pins the point that it hit, or else clears the selection.
  const std::optional<uint32_t> point = *inspector_.picked();
  view_state_.view().probe = point ? std::optional(job()->data().row_of(*point)) : std::nullopt;
  if (!point) view_state_.deselect();
  view_state_.set_pick(std::nullopt);
  ++revision_;
  inspector_.follow(player_, shown_step(), view(), std::nullopt);
  linked_tables_.follow(job()->dataset, shown_step(), view());
}

bool Workspace::is_computing() const {
  const auto busy = [&](TaskKind kind) { return tasks_.busy(kind); };
  return std::ranges::any_of(std::array{TaskKind::load, TaskKind::projection, TaskKind::colours,
                                        TaskKind::classes, TaskKind::rows, TaskKind::sweep},
                             busy) ||
         loader_.has_ready() ||
         (!player_.playing() && (!player_.arrived() || inspector_.pending() || linked_tables_.pending()));
}

void Workspace::stop_computing() {
  loader_.cancel();
  view_state_.cancel_tasks();
  tasks_.cancel(TaskKind::rows);
  tasks_.cancel(TaskKind::sweep);
  player_.pause();
  inspector_.cancel();
  linked_tables_.cancel();
  if (lesson_) lesson_->interrupt();
}

bool Workspace::settled() const {
  return !is_computing() && !watch_.is_busy() && !findings_.pending() && !tasks_.any_busy() &&
         !tasks_.host_busy() && !(lesson_ && lesson_->busy());
}

std::optional<Progress::State> Workspace::progress() const {
  std::optional<Progress::State> state = tasks_.progress();
  if (!state) state = player_.progress();
  if (!state) state = watch_.progress();
  for (const AsyncRasterizer& each : rasterizers_) {
    if (!state) state = each.worker().progress();
  }
  if (!state && !player_.playing()) state = linked_tables_.progress();
  return state ? state : inspector_.progress();
}

RunSelection Workspace::history_entry() const {
  RunSelection entry = player_.selection();
  entry.selected_rows = view().selected_rows;
  return entry;
}

void Workspace::select_run(const RunSelection& selection) {
  const RunPtr left = player_.cursor_of(RunRole::open).run();
  const Job& next = *selection.run->job;
  player_.select(selection);
  view_state_.follow_selection(left.get(), selection);
  sweep_.follow_job(left ? left->job.get() : nullptr, next);
  findings_.follow(*selection.run);
  loader_.follow_job();
  notifications_.clear_problem();
  notifications_.say("");
  resize_rasterizers();
}

void Workspace::commit(const RunSelection& selection) {
  document_.commit(history_entry(), selection.runs);
  select_run(selection);
  player_.step_past_edit();
}

void Workspace::reset(const RunSelection& selection, std::string path) {
  document_.reset(selection.runs, std::move(path));
  has_users_changes_ = false;
  select_run(selection);
}

void Workspace::restore(const Snapshot& snapshot, std::string path) {
  document_.set_breakpoints(snapshot.breakpoints);
  reset(snapshot.selection, std::move(path));
  player_.set_speed(snapshot.speed);
  player_.set_hit(snapshot.hit);
  sweep_.restore(snapshot.sweep_scope, snapshot.sweep_runs);
  view_state_.restore(snapshot.view, job()->dataset);
  view_state_.view().separated = player_.step()->labelling;  // so that the plane stays as it was saved
  resize_rasterizers();
}

void Workspace::compare_with(RunPtr run) {
  if (run) view_state_.leave_matrix();
  view_state_.view().show_compared(run != nullptr);
  player_.set_compared(std::move(run));
  refresh_forms();
}

Snapshot Workspace::snapshot() const {
  return copy_of({.selection = player_.selection(),
                  .breakpoints = document_.breakpoints(),
                  .view = view(),
                  .speed = player_.speed(),
                  .hit = player_.hit(),
                  .original_path = document_.path(),
                  .sweep_scope = sweep_.scope(),
                  .sweep_runs = sweep_.runs()});
}

void Workspace::replace_work(CommandSource source, const std::function<void()>& replace) {
  // A lesson replaces only its own runs. The user's were dealt with when it was opened, or a page was turned.
  if (source == CommandSource::lesson) return replace();
  const auto leave_and_replace = [this, replace] {
    leave_lesson();
    replace();
  };
  if (!document_.needs_save_prompt()) return leave_and_replace();
  if (source == CommandSource::user && host_.asks_questions) {
    player_.pause();
    return notifications_.ask(kSaveQuestion, leave_and_replace);
  }
  const bool kept = set_aside(source);
  leave_and_replace();
  notifications_.warn(kept ? "The earlier work was not saved. File → Restore unsaved work brings it back"
                           : "The earlier runs were not saved, and have been dropped");
}

bool Workspace::set_aside(CommandSource source) {
  const bool only_a_script_made_it =
      source != CommandSource::user && !has_users_changes_ && !document_.is_recovered();
  if (!document_.needs_save_prompt() || only_a_script_made_it) return false;  // a script can be run again
  const std::optional<std::string> path = autosaver_.path_to_set_aside();
  if (path) save_manager_.save_copy(*path, snapshot());
  return path.has_value();
}

ChartKind Workspace::shown_chart() const {
  return runs_over_k(view().chart) && !sweep_.exists() ? ChartKind::objective : view().chart;
}

void Workspace::leave_lesson() {
  if (lesson_) {
    view_state_.view().pins_chart = false;
    view_state_.view().show(Layer::large_chart, false);
  }
  lesson_.reset();
  view_state_.view().slide.reset();
}

InputFiles Workspace::input_files() const {
  InputFiles files = document_.input_files();
  files.insert(files.end(), host_inputs_.begin(), host_inputs_.end());
  if (lesson_) files.push_back({lesson_->lesson().location, "lesson"});
  return files;
}

}  // namespace kstep
