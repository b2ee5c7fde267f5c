// A window's autosave file, and those that other windows have left behind.
#include "app/persistence/autosave_files.h"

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

constexpr std::string_view kPrefix = "autosave-";

fs::path new_name(const fs::path& folder) {
  return folder / fmt::format("{}{}-{}.kstep", kPrefix, getpid(),
                              std::chrono::system_clock::now().time_since_epoch().count());
}

// The folder holds the user's data, so others may not read it.
void create_private(const fs::path& folder) {
  std::error_code ignored;
  if (fs::create_directories(folder, ignored)) fs::permissions(folder, fs::perms::owner_all, ignored);
}

// The descriptor holds the lock of an autosave, unless it is not open.
Descriptor take_lock(fs::path autosave) {
  Descriptor file(open(autosave.replace_extension(".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (file.is_open() && flock(file.number(), LOCK_EX | LOCK_NB) != 0) file.close();
  return file;
}

bool is_abandoned(const fs::path& path) {
  if (path.extension() != ".kstep" || !path.filename().string().starts_with(kPrefix)) return false;
  return take_lock(path).is_open();
}

std::string time_of(const std::string& path) {
  struct stat status {};
  std::tm local{};
  if (stat(path.c_str(), &status) != 0 || localtime_r(&status.st_mtime, &local) == nullptr) return "";
  return fmt::format("{:%d %b, %H:%M}", local);
}

}  // namespace

std::string AutosaveFiles::usual_folder() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state == '/') return std::string(state) + "/kstep";
  return home != nullptr && *home == '/' ? std::string(home) + "/.local/state/kstep" : "";
}

AutosaveFiles::AutosaveFiles(fs::path folder) : folder_(std::move(folder)), own_(new_name(folder_)) {}

AutosaveFiles::~AutosaveFiles() {
  if (lock_.is_open()) discard(own_);
}

std::string AutosaveFiles::own_path() {
  if (!lock_.is_open()) {
    create_private(folder_);
    lock_ = take_lock(own_);
  }
  if (!lock_.is_open())
    throw MachineError(fmt::format("cannot write to {}: {}.", quote(folder_.string()), std::strerror(errno)));
  return own_;
}

void AutosaveFiles::remove_own() const {
  std::error_code ignored;
  fs::remove(own_, ignored);
}

std::string AutosaveFiles::unlocked_path() const {
  create_private(folder_);
  return new_name(folder_);
}

std::optional<AbandonedAutosave> AutosaveFiles::newest_abandoned() const {
  std::error_code ignored;
  fs::path newest;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (is_abandoned(entry) &&
        (newest.empty() || entry.last_write_time(ignored) > fs::last_write_time(newest, ignored)))
      newest = entry;
  }
  if (newest.empty()) return std::nullopt;
  return AbandonedAutosave{newest, time_of(newest)};
}

// It removes the file, its lock, and whatever a save that was cut short has left.
void AutosaveFiles::discard(const std::string& abandoned) {
  const fs::path path = abandoned;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with(path.stem().string() + ".")) fs::remove(entry, ignored);
  }
}

void AutosaveFiles::take_over(const std::string& abandoned) {
  std::error_code failure;
  fs::rename(abandoned, own_path(), failure);
  if (!failure) discard(abandoned);
}

}  // namespace kstep
