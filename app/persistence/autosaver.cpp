// Keeps a copy of unsaved work on the disk.
#include "app/persistence/autosaver.h"

#include <utility>

namespace kstep {

void Autosaver::start(const AutosaveOptions& options) {
  if (options.folder.empty()) return;
  files_.emplace(options.folder);
  writes_ = !options.read_only;
  if (options.offers_abandoned) offer_ = files_->newest_abandoned();
}

void Autosaver::update(double now_s, const std::function<Snapshot()>& snapshot) {
  if (!writes_ || worker_.busy()) return;
  const bool unsaved = document_.unsaved();
  if (!unsaved && std::exchange(written_, std::nullopt)) files_->remove_own();
  if (!unsaved || document_.version() == written_) {
    due_s_.reset();
  } else if (!due_s_) {
    due_s_ = now_s + std::max(1.0, 20 * last_duration_s_);  // so that autosaves take at most 5% of the time
  } else if (now_s >= *due_s_) {
    due_s_.reset();
    written_ = document_.version();
    write(snapshot());
  }
}

// A failure is a notice and not a problem, since the user asked for nothing. The next change tries again.
void Autosaver::write(Snapshot snapshot) {
  const auto tell = [this](const Problem& problem) {
    notifications_.say("No autosave: " + as_flags(problem.message));
  };
  try {
    worker_.submit([this, path = files_->own_path(), snapshot = std::move(snapshot),
                    tell](const Worker::Context& context) {
      const Stopwatch watch;
      try {
        write_workspace(path, snapshot, checksums_, context.progress);
      } catch (const std::exception& error) {
        context.reply([tell, problem = Problem::of(error)] { tell(problem); });
      }
      context.reply([this, ms = watch.elapsed_ms()] { last_duration_s_ = std::min(ms / 1000, 3.0); });
    });
  } catch (const MachineError& error) {
    tell(Problem::of(error));
  }
}

std::optional<std::string> Autosaver::path_to_set_aside() const {
  return writes_ ? std::optional(files_->unlocked_path()) : std::nullopt;
}

std::string Autosaver::abandoned_path() const {
  const std::optional<AbandonedAutosave> found = offer_ || !files_ ? offer_ : files_->newest_abandoned();
  if (!found) throw InputError("no unsaved work was left behind.");
  return found->path;
}

void Autosaver::discard_abandoned() {
  AutosaveFiles::discard(abandoned_path());
  offer_.reset();
}

void Autosaver::take_over(const std::string& abandoned) {
  offer_.reset();
  if (!writes_) return;
  worker_.cancel();  // it may be writing the work that has just been replaced
  files_->take_over(abandoned);
  written_ = document_.version();
}

}  // namespace kstep
