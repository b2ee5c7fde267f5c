// Writes workspaces when the user asks, and never over a file that another program has changed meanwhile.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "app/persistence/workspace_file.h"
#include "app/tasks/notifications.h"
#include "app/tasks/tasks.h"
#include "engine/base/file_version.h"

namespace kstep {

// The file has changed since this workspace read or wrote it. Saving with `overwrite` replaces it all the
// same.
class FileChanged : public InputError {
 public:
  FileChanged(const std::string& message, std::string changed_path)
      : InputError(message), path(std::move(changed_path)) {}

  std::string path;
};

// Saves run one after another on a worker. Opening other work does not cancel them.
class SaveManager {
 public:
  SaveManager(Tasks& tasks, Notifications& notifications, Document& document)
      : tasks_(tasks), notifications_(notifications), document_(document) {}

  // `snapshot` is of the document as it is now. Once it is written, the document counts as saved to `path`.
  void save(const std::string& path, Snapshot snapshot, bool overwrite);
  // The document keeps its file, and stays as unsaved as it was.
  void save_copy(const std::string& path, Snapshot snapshot);

  // Notes which version of a file was opened. A later save to it is refused if the file differs from that.
  void expect(const std::string& path, FileVersion version);

 private:
  // What the owning thread and the worker share. A task holds on to it, since it may outlive the manager.
  struct Files {
    void expect(const std::string& path, FileVersion version);
    void require_unchanged(const std::string& path);
    void write(const std::string& path, const Snapshot& snapshot, bool overwrite, Progress& progress);

    std::mutex mutex;
    std::map<std::filesystem::path, FileVersion> expected;
    Checksums checksums;  // the worker's alone
  };

  Tasks& tasks_;
  Notifications& notifications_;
  Document& document_;
  std::shared_ptr<Files> files_ = std::make_shared<Files>();
};

}  // namespace kstep
