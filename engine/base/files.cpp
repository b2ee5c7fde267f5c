// Reading small files whole, and writing files atomically.
#include "engine/base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include <sys/file.h>
#include <charconv>
#include <csignal>
#include <optional>
#include <utility>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace kstep {

namespace fs = std::filesystem;

namespace {

constexpr size_t kBufferBytes = size_t{1} << 16;

// The descriptor of standard output or error, if that stream is redirected to the file at `path`.
std::optional<int> redirected_stream(const std::string& path) {
  struct stat named {};
  if (stat(path.c_str(), &named) != 0 || !S_ISREG(named.st_mode)) return std::nullopt;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open {};
    if (fstat(stream, &open) == 0 && open.st_dev == named.st_dev && open.st_ino == named.st_ino)
      return stream;
  }
  return std::nullopt;
}

// Where a chain of symbolic links ends, even if no file is there yet.
fs::path behind_links(fs::path path) {
  std::error_code ignored;
  for (int links = 0; links < 40 && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

// How the names of a target's part files begin. A long name is cut, to leave room for the rest.
std::string part_prefix(const fs::path& target) { return target.filename().string().substr(0, 200) + '.'; }

std::string new_part_path(const fs::path& target) {
  static std::atomic<int> serial = 0;
  // In a container every run may have the same PID, so a dead writer may have left the very same name.
  for (std::error_code ignored;;) {
    std::string path =
        folder_of(target) / fmt::format("{}{}-{}.part", part_prefix(target), getpid(), serial++);
    if (!fs::exists(fs::symlink_status(path, ignored))) return path;
  }
}

// The PID in `name`, if it has the form PREFIX + "PID-SERIAL.part".
std::optional<pid_t> writer_of_part(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  const char* end = name.data() + name.size();
  pid_t writer = 0;
  const char* dash = std::from_chars(name.data(), end, writer).ptr;
  if (writer <= 0 || dash == end || *dash != '-') return std::nullopt;
  unsigned serial = 0;
  const auto [ending, error] = std::from_chars(dash + 1, end, serial);
  if (error != std::errc() || std::string_view(ending, end) != ".part") return std::nullopt;
  return writer;
}

// Removes the target's part files whose writers have died. A PID says nothing about a writer in another
// container or on another machine, so each writer also holds a lock on its file for as long as it lives.
void remove_abandoned_parts(const fs::path& target) {
  const std::string prefix = part_prefix(target);
  std::error_code error;
  for (fs::directory_iterator entry(folder_of(target), error); entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::optional<pid_t> writer = writer_of_part(entry->path().filename().string(), prefix);
    if (!writer || kill(*writer, 0) == 0 || errno != ESRCH) continue;
    if (!fs::is_regular_file(entry->symlink_status(error))) continue;
    const Descriptor part = Descriptor::open_to_read(entry->path());
    if (part.is_open() && flock(part.number(), LOCK_SH | LOCK_NB) == 0) unlink(entry->path().c_str());
  }
}

}  // namespace

void throw_read_error(const std::string& path) {
  const std::string cause = std::strerror(errno);
  const bool is_url = path.find("://") != std::string::npos;
  throw InputError(
      fmt::format("cannot read {}: {}. {}", quote(path), cause,
                  is_url ? "Only local files are read, so download it first." : "Check the path."));
}

void require_regular_file(const std::string& path, std::string_view role) {
  std::error_code ignored;
  if (!fs::is_other(path, ignored)) return;
  throw InputError(fmt::format(
      "{} is a pipe or a device, and {} must be a regular file. Save it as one first.", quote(path), role));
}

std::string read_file(const std::string& path, uint64_t most_bytes, const Progress* progress) {
  const Descriptor file = Descriptor::open_to_read(path);
  if (!file.is_open()) throw_read_error(path);
  std::string bytes;
  if (struct stat status{}; fstat(file.number(), &status) == 0 && S_ISREG(status.st_mode)) {
    const uint64_t size = std::min<uint64_t>(status.st_size, most_bytes);
    require_memory(size, "reading " + quote(path));
    bytes.reserve(size);
    prefer_huge_pages(bytes.data(), size);
  }
  std::string piece(std::clamp(bytes.capacity(), kBufferBytes, 8 * kBufferBytes), '\0');
  for (;;) {
    const ptrdiff_t length = file.read_some(piece.data(), piece.size(), progress);
    if (length < 0) throw_read_error(path);
    if (length == 0) return bytes;
    if (bytes.size() + length > bytes.capacity())
      require_memory(2 * bytes.capacity(), "reading " + quote(path));
    bytes.append(piece, 0, length);
    if (bytes.size() > most_bytes) {
      throw InputError(fmt::format("{} is longer than {}. Check that it is the right file.", quote(path),
                                   in_bytes(most_bytes)));
    }
  }
}

std::string read_text_file(const std::string& path, uint64_t most_bytes, const Progress* progress) {
  std::string text = read_file(path, most_bytes, progress);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

OutputFile::OutputFile(std::string path, const Progress* progress)
    : path_(std::move(path)), progress_(progress) {
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (!exists && errno == ENAMETOOLONG) fail();
  if (const std::optional<int> stream = redirected_stream(path_)) {
    // To replace that file would lose what it held, and all that is printed afterwards.
    file_ = Descriptor::duplicate(*stream);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    file_ = Descriptor::open_to_write(path_, progress_);
  } else {
    target_ = behind_links(path_);
    open_temporary();
    if (exists) fchmod(file_.number(), existing.st_mode & 07777);
  }
  if (!file_.is_open()) fail();
}

void OutputFile::open_temporary() {
  file_ = Descriptor(open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (!file_.is_open() || access(file_.proc_path().c_str(), F_OK) != 0) {
    file_.close();
    part_path_ = new_part_path(target_);
    file_ = Descriptor(open(part_path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    if (!file_.is_open()) fail();
  }
  flock(file_.number(), LOCK_EX | LOCK_NB);  // tells remove_abandoned_parts that the writer lives
}

OutputFile::~OutputFile() {
  if (!part_path_.empty()) unlink(part_path_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBufferBytes) flush();
  if (bytes.size() <= kBufferBytes) {
    buffer_ += bytes;
  } else if (!file_.write_all(bytes, progress_)) {
    fail();
  }
}

void OutputFile::flush() {
  if (!file_.write_all(buffer_, progress_)) fail();
  buffer_.clear();
}

void OutputFile::commit() {
  flush();
  if (target_.empty()) {
    if (!file_.close()) fail();
    return;
  }
  if (fsync(file_.number()) != 0) fail();
  // Only `rename` can replace a file, and it needs a name to start from.
  if (part_path_.empty()) {
    const std::string name = new_part_path(target_);
    if (linkat(AT_FDCWD, file_.proc_path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    part_path_ = name;
  }
  if (std::rename(part_path_.c_str(), target_.c_str()) != 0) fail();
  part_path_.clear();
  file_.close();
  remove_abandoned_parts(target_);
}

void OutputFile::fail() const {
  const int code = errno;
  const std::string cause = fmt::format("cannot write {}: {}.", quote(path_), std::strerror(code));
  if (code == ENOSPC || code == EDQUOT || code == EIO || code == EFBIG) {
    throw MachineError(cause + " Free some space, or choose another disk.");
  }
  throw InputError(cause + " Choose a file in a folder that exists and is writable.");
}

void write_file(const std::string& path, std::string_view bytes, const Progress* progress) {
  OutputFile file(path, progress);
  file.write(bytes);
  file.commit();
}

bool is_written_directly(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || redirected_stream(path).has_value();
}

void require_writable(const std::string& path) {
  std::error_code ignored;
  if (fs::is_other(path, ignored)) return;  // to open a pipe and close it again would end its reader
  const OutputFile discarded(path);
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  if (a.empty() || b.empty()) return false;
  if (fs::exists(a, ignored) || fs::exists(b, ignored)) return fs::equivalent(a, b, ignored);
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(behind_links(path), ignored), ignored);
  };
  return !resolved(a).empty() && resolved(a) == resolved(b);
}

}  // namespace kstep
