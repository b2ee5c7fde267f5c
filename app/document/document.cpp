// The user's work, and whether it has been saved.
#include "app/document/document.h"

#include <algorithm>
#include <utility>

namespace kstep {
namespace {

constexpr size_t kMostUndos = 500;
// Steps that took less than this to compute are not worth a question.
constexpr double kCheapComputeMs = 10000;

}  // namespace

void Document::reset(std::vector<RunPtr> runs, std::string path) {
  runs_ = std::move(runs);
  restart_history(std::nullopt);
  other_inputs_.clear();
  ++generation_;
  mark_saved(version(), std::move(path));
}

void Document::commit(RunSelection before, std::vector<RunPtr> runs) {
  if (undo_.size() == kMostUndos) undo_.erase(undo_.begin());
  undo_.push_back(std::move(before));
  redo_.clear();
  runs_ = std::move(runs);
  ++changes_;
}

std::optional<RunSelection> Document::undo(RunSelection now) {
  return move_in_history(undo_, redo_, std::move(now));
}
std::optional<RunSelection> Document::redo(RunSelection now) {
  return move_in_history(redo_, undo_, std::move(now));
}

std::optional<RunSelection> Document::move_in_history(std::vector<RunSelection>& from,
                                                      std::vector<RunSelection>& to, RunSelection now) {
  if (from.empty()) return std::nullopt;
  to.push_back(std::move(now));
  RunSelection selection = std::move(from.back());
  from.pop_back();
  runs_ = selection.runs;
  ++changes_;
  return selection;
}

void Document::restart_history(std::optional<RunSelection> earlier) {
  undo_.clear();
  redo_.clear();
  if (earlier) undo_.push_back(std::move(*earlier));
}

void Document::set_breakpoints(std::vector<Breakpoint> breakpoints) {
  if (breakpoints != breakpoints_) ++changes_;
  breakpoints_ = std::move(breakpoints);
}

Document::Version Document::version() const {
  Version version{.generation = generation_, .changes = changes_, .compute_ms = compute_ms_};
  for (const RunPtr& run : runs_) version.steps += run->steps().size();
  return version;
}

void Document::mark_saved(const Version& version, std::string path) {
  if (version.generation != generation_) return;
  saved_ = version;
  path_ = std::move(path);
  recovered_ = false;
}

// Whether the runs are just what opening the data with the present options gives.
bool Document::follows_from_options() const {
  const auto is_plain_start = [&](const RunPtr& run) {
    return run->origin == RunOrigin::start && run->job == runs_.front()->job &&
           run->cluster_names == run->job->cluster_names && run->job->options.left_out.empty();
  };
  return std::ranges::all_of(runs_, is_plain_start) && std::ranges::any_of(runs_, &Run::repeatable);
}

bool Document::needs_save_prompt() const {
  if (empty()) return false;
  if (recovered_ || compute_ms_ - saved_.compute_ms > kCheapComputeMs) return true;
  return changes_ != saved_.changes && (!path_.empty() || !follows_from_options());
}

InputFiles Document::input_files() const {
  InputFiles files = other_inputs_;
  if (!path_.empty()) files.push_back({path_, kOpenWorkspaceRole});
  const Job* previous = nullptr;  // restarts share a job, and there may be very many
  for (const RunPtr& run : runs_) {
    if (run->diagnosis) files.push_back({run->diagnosis->trace_path, "trace"});
    if (std::exchange(previous, run->job.get()) == run->job.get()) continue;
    const InputFiles own = input_files_of(run->job->options);
    files.insert(files.end(), own.begin(), own.end());
  }
  return files;
}

}  // namespace kstep
