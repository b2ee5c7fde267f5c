// A window's autosave file, and those that windows left behind.
#include "app/persistence/autosave.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstring>

#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

namespace fs = std::filesystem;

fs::path with_ending(fs::path path, const char* ending) { return path.replace_extension(ending); }

// The descriptor that holds the lock, or -1.
int take_lock(const fs::path& path) {
  const int file = open(with_ending(path, ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 || flock(file, LOCK_EX | LOCK_NB) == 0) return file;
  close(file);
  return -1;
}

// Its file, its lock, and what a save that was cut short has left.
void remove_all_of(const fs::path& path) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with(path.stem().string() + ".")) fs::remove(entry, ignored);
  }
}

}  // namespace

std::string Autosave::usual_folder() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state == '/') return std::string(state) + "/kstep";
  return home != nullptr && *home == '/' ? std::string(home) + "/.local/state/kstep" : "";
}

Autosave::Autosave(const std::string& folder)
    : stem_(fs::path(folder) / fmt::format("autosave-{}-{}", getpid(),
                                           std::chrono::system_clock::now().time_since_epoch().count())) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() != ".kstep" || !entry.path().stem().string().starts_with("autosave-"))
      continue;
    const int lock = take_lock(entry);
    if (lock < 0) continue;
    close(lock);
    if (!abandoned_ || entry.last_write_time(ignored) > fs::last_write_time(*abandoned_, ignored))
      abandoned_ = entry.path();
  }
  struct stat status {};
  std::tm local{};
  if (abandoned_ && stat(abandoned_->c_str(), &status) == 0 &&
      localtime_r(&status.st_mtime, &local) != nullptr)
    abandoned_at_ = fmt::format("{:%d %b, %H:%M}", local);
}

Autosave::~Autosave() {
  if (lock_ < 0) return;
  if (!kept_) remove_all_of(stem_);
  close(lock_);
}

std::string Autosave::claim() {
  if (lock_ < 0) {
    std::error_code ignored;
    // It holds the user's data, so others may not read it.
    if (fs::create_directories(stem_.parent_path(), ignored))
      fs::permissions(stem_.parent_path(), fs::perms::owner_all, ignored);
    lock_ = take_lock(stem_);
  }
  if (lock_ < 0)
    throw MachineError(
        fmt::format("cannot write to {}: {}.", quote(stem_.parent_path().string()), std::strerror(errno)));
  return with_ending(stem_, ".kstep");
}

void Autosave::remove() const {
  std::error_code ignored;
  fs::remove(with_ending(stem_, ".kstep"), ignored);
}

void Autosave::discard_abandoned() {
  if (abandoned_) remove_all_of(*abandoned_);
  abandoned_.reset();
}

void Autosave::take_over_abandoned() {
  std::error_code ignored;
  if (abandoned_) fs::rename(*abandoned_, claim(), ignored);
  discard_abandoned();
}

}  // namespace kstep
