// Writes workspaces when the user asks.
#include "app/persistence/save_manager.h"

#include <fmt/format.h>

#include "engine/base/text.h"

namespace kstep {
namespace {

namespace fs = std::filesystem;

fs::path canonical_name(const std::string& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

}  // namespace

void SaveManager::Files::expect(const std::string& path, FileVersion version) {
  const fs::path name = canonical_name(path);
  const std::lock_guard lock(mutex);
  expected[name] = version;
}

void SaveManager::Files::require_unchanged(const std::string& path) {
  const fs::path name = canonical_name(path);
  const std::optional<FileVersion> found = FileVersion::of(path);
  const std::lock_guard lock(mutex);
  if (!found || !expected.contains(name) || expected[name] == found) return;
  throw FileChanged(
      fmt::format("{} has been changed by another window or program, so it was not replaced. Save "
                  "under another name, or write: save --overwrite",
                  quote(path)),
      path);
}

void SaveManager::Files::write(const std::string& path, const Snapshot& snapshot, bool overwrite,
                               Progress& progress) {
  write_workspace(path, snapshot, checksums, progress, [&] {
    if (!overwrite) require_unchanged(path);
  });
  if (const std::optional<FileVersion> written = FileVersion::of(path)) expect(path, *written);
}

void SaveManager::expect(const std::string& path, FileVersion version) { files_->expect(path, version); }

void SaveManager::save(const std::string& path, Snapshot snapshot, bool overwrite) {
  const std::string notice = "Saved " + fs::path(path).filename().string() +
                             (snapshot.view.slide ? ", with the runs but not the lesson's pages" : "");
  const auto saved = [this, path, notice, version = document_.version()] {
    notifications_.say(notice);
    document_.mark_saved(version, path);
  };
  tasks_.enqueue(TaskKind::save, [files = files_, path, snapshot = std::move(snapshot), overwrite,
                                  saved](const Worker::Context& context) {
    files->write(path, snapshot, overwrite, context.progress);
    context.reply(saved);
  });
}

void SaveManager::save_copy(const std::string& path, Snapshot snapshot) {
  // The path was given for this copy alone, so only the document's own file is guarded.
  const bool overwrite = canonical_name(path) != canonical_name(document_.path());
  tasks_.enqueue(TaskKind::save, [files = files_, path, snapshot = std::move(snapshot),
                                  overwrite](const Worker::Context& context) {
    files->write(path, snapshot, overwrite, context.progress);
  });
}

}  // namespace kstep
