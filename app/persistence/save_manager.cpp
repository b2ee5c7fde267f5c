// Saves a workspace, when told to and by itself.
#include "app/persistence/save_manager.h"

namespace kstep {

void SaveManager::start_autosaves(const Autosaving& autosaving) {
  if (autosaving.folder.empty()) return;
  autosave_.emplace(autosaving.folder);
  if (!autosaving.offers_abandoned) autosave_->ignore_abandoned();
}

void SaveManager::begin(std::string path, std::optional<Stamp> saved) {
  path_ = std::move(path);
  saved_ = saved;
  ++opened_;
}

void SaveManager::save(const std::string& path, Snapshot snapshot, std::optional<Stamp> stamp) {
  const char* caveat = snapshot.view.slide ? ", with the runs but not the lesson's pages" : "";
  saver_.submit([this, path, caveat, snapshot = std::move(snapshot), stamp,
                 opened = opened_](const Worker::Context& context) {
    write_workspace(path, snapshot, save_checksums_, context.progress);
    context.reply([this, path, stamp, opened, caveat] {
      if (!stamp) return;
      say_("Saved " + std::filesystem::path(path).filename().string() + caveat);
      if (opened != opened_) return;
      path_ = path;
      saved_ = stamp;
    });
  });
}

void SaveManager::tick(double now_s, Stamp stamp, const std::function<Snapshot()>& snapshot) {
  if (!autosave_ || autosaver_.busy()) return;
  if (!unsaved(stamp) && std::exchange(autosaved_, std::nullopt)) autosave_->remove();
  if (!unsaved(stamp) || stamp == autosaved_) {
    due_s_.reset();
  } else if (!due_s_) {
    due_s_ = now_s + std::max(1.0, 20 * autosave_took_s_);  // so that it takes a small share of the time
  } else if (now_s >= *due_s_) {
    due_s_.reset();
    write_autosave(snapshot(), stamp);
  }
}

Snapshot SaveManager::with_home(Snapshot snapshot) const {
  if (!path_.empty()) snapshot.home = std::filesystem::absolute(path_);
  return snapshot;
}

void SaveManager::leave_autosave(const Snapshot& snapshot) {
  if (!autosave_) return;
  autosaver_.cancel();
  Checksums checksums;
  Progress progress;
  autosave_->keep();
  write_workspace(autosave_->claim(), with_home(snapshot), checksums, progress);
}

// A failure is only mentioned, since the user asked for nothing. It is tried again after the next change.
void SaveManager::write_autosave(Snapshot snapshot, Stamp stamp) {
  autosaved_ = stamp;
  snapshot = with_home(std::move(snapshot));
  const auto mention = [this](const std::string& message) { say_("No autosave: " + message); };
  try {
    autosaver_.submit([this, path = autosave_->claim(), snapshot = std::move(snapshot),
                       mention](const Worker::Context& context) {
      const Stopwatch watch;
      try {
        write_workspace(path, snapshot, autosave_checksums_, context.progress);
      } catch (const std::exception& error) {
        context.reply([mention, message = Problem::of(error).message] { mention(message); });
      }
      context.reply([this, ms = watch.elapsed_ms()] { autosave_took_s_ = std::min(ms / 1000, 3.0); });
    });
  } catch (const MachineError& error) {
    mention(error.what());
  }
}

}  // namespace kstep
