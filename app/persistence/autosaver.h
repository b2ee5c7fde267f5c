// Keeps a copy of unsaved work on the disk, and offers the copies that earlier windows left behind.
#pragma once

#include "app/persistence/autosave_files.h"
#include "app/persistence/workspace_file.h"
#include "app/tasks/notifications.h"
#include "app/tasks/worker.h"

namespace kstep {

struct AutosaveOptions {
  std::string folder;            // empty for no autosaves
  bool offers_abandoned = true;  // at the start; `recover` finds them either way
  bool read_only = false;        // it writes nothing, and leaves a recovered file where it is
};

class Autosaver {
 public:
  Autosaver(Mailbox& mailbox, Notifications& notifications, const Document& document)
      : notifications_(notifications), document_(document), worker_(mailbox) {}

  void start(const AutosaveOptions& options);

  // Call it regularly. `snapshot` is called if an autosave is due.
  void update(double now_s, const std::function<Snapshot()>& snapshot);
  std::optional<double> next_update_s() const { return due_s_; }

  // A path at which saved work counts as abandoned, so that it is offered again. Empty if there is none.
  std::optional<std::string> path_to_set_aside() const;

  // The abandoned work that the user is being offered.
  const std::optional<AbandonedAutosave>& offer() const { return offer_; }
  void withdraw_offer() { offer_.reset(); }  // the file stays, and is offered at the next start
  // The work on offer, or else the newest that is abandoned. Throws if there is none.
  std::string abandoned_path() const;
  void discard_abandoned();
  // Call it once an abandoned file has been opened. It becomes this window's autosave.
  void take_over(const std::string& abandoned);

 private:
  void write(Snapshot snapshot);

  Notifications& notifications_;
  const Document& document_;
  std::optional<AutosaveFiles> files_;
  bool writes_ = false;
  std::optional<AbandonedAutosave> offer_;
  std::optional<Document::Version> written_;  // empty while this window has no autosave
  std::optional<double> due_s_;
  double last_duration_s_ = 0;
  Checksums checksums_;  // the worker's alone
  Worker worker_;
};

}  // namespace kstep
