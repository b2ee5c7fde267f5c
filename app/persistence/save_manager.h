// Saves a workspace, when told to and by itself, and knows whether there is work that is not saved.
#pragma once

#include "app/persistence/autosave.h"
#include "app/persistence/workspace_file.h"
#include "app/tasks/worker.h"

namespace kstep {

struct Autosaving {
  std::string folder;  // empty for none
  bool offers_abandoned = true;
};

class SaveManager {
 public:
  // Tells one state of the work from another. The view does not count.
  struct Stamp {
    uint64_t changes = 0;
    uint64_t steps = 0;

    bool operator==(const Stamp&) const = default;
  };

  // `say` shows a notice.
  SaveManager(Mailbox& mailbox, std::function<void(std::string)> say)
      : say_(std::move(say)), saver_(mailbox), autosaver_(mailbox) {}

  void start_autosaves(const Autosaving& autosaving);
  // For a host that is about to end: writes an autosave at once, and leaves it behind.
  void leave_autosave(const Snapshot& snapshot);
  // For work that has just been opened. With no stamp it counts as not saved.
  void begin(std::string path, std::optional<Stamp> saved);
  // With no stamp it writes a copy, and the work stays as unsaved as it was.
  void save(const std::string& path, Snapshot snapshot, std::optional<Stamp> stamp);
  void cancel() { saver_.cancel(); }

  // Call before each frame. `snapshot` is called if an autosave is due.
  void tick(double now_s, Stamp stamp, const std::function<Snapshot()>& snapshot);
  std::optional<double> next_tick_s() const { return due_s_; }

  const std::string& path() const { return path_; }  // empty if it has never been saved
  bool unsaved(Stamp stamp) const { return stamp != saved_; }
  const Worker& worker() const { return saver_; }
  Autosave* autosave() { return autosave_ ? &*autosave_ : nullptr; }
  const Autosave* autosave() const { return autosave_ ? &*autosave_ : nullptr; }
  bool has_abandoned() const { return autosave_ && autosave_->abandoned(); }

 private:
  Snapshot with_home(Snapshot snapshot) const;
  void write_autosave(Snapshot snapshot, Stamp stamp);

  std::function<void(std::string)> say_;
  std::string path_;
  uint64_t opened_ =
      0;  // counts what has been opened, so that a late save is not taken for that of other work
  std::optional<Stamp> saved_ = Stamp();
  std::optional<Stamp> autosaved_;
  std::optional<double> due_s_;
  double autosave_took_s_ = 0;
  std::optional<Autosave> autosave_;
  Checksums save_checksums_;      // the saver's alone
  Checksums autosave_checksums_;  // the autosaver's alone
  Worker saver_;
  Worker autosaver_;
};

}  // namespace kstep
