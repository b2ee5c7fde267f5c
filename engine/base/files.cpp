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
#include <memory>
#include <optional>
#include <utility>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace kstep {

namespace fs = std::filesystem;

namespace {

// Standard output or error, if the path leads to the file that it is redirected to.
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

// Even if nothing is there yet.
fs::path behind_links(fs::path path) {
  std::error_code ignored;
  for (int links = 0; links < 40 && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

}  // namespace

std::string read_file(const std::string& path, uint64_t most_bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string bytes;
  std::string piece(1 << 16, '\0');
  while (file) {
    const size_t length = std::fread(piece.data(), 1, piece.size(), file.get());
    if (std::ferror(file.get()) != 0) break;
    if (length == 0) return bytes;
    if (bytes.size() + length > bytes.capacity())
      require_memory(2 * bytes.capacity(), "reading " + quote(path));
    bytes.append(piece, 0, length);
    if (bytes.size() > most_bytes) {
      throw InputError(fmt::format("{} is longer than {}. Check that it is the right file.", quote(path),
                                   in_bytes(most_bytes)));
    }
  }
  throw InputError(fmt::format("cannot read {}: {}. Check the path.", quote(path), std::strerror(errno)));
}

std::string read_text_file(const std::string& path, uint64_t most_bytes) {
  std::string text = read_file(path, most_bytes);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  static std::atomic<int> serial = 0;
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (const std::optional<int> stream = redirected_stream(path_)) {
    // To replace that file would lose what it held, and all that is printed afterwards.
    file_ = fdopen(fcntl(*stream, F_DUPFD_CLOEXEC, 0), "wb");
  } else if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_ = std::fopen(path_.c_str(), "wb");
  } else {
    target_ = behind_links(path_);
    temporary_ = fmt::format("{}.{}-{}.part", target_, getpid(), serial++);
    file_ = std::fopen(temporary_.c_str(), "wbx");
    if (file_ != nullptr && fs::exists(status)) fs::permissions(temporary_, status.permissions(), ignored);
  }
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void OutputFile::commit() {
  if (std::fflush(file_) != 0 || (!temporary_.empty() && fsync(fileno(file_)) != 0)) fail();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const int code = errno;
  const std::string cause = fmt::format("cannot write {}: {}.", quote(path_), std::strerror(code));
  if (code == ENOSPC || code == EDQUOT || code == EIO || code == EFBIG) {
    throw MachineError(cause + " Free some space, or choose another disk.");
  }
  throw InputError(cause + " Choose a file in a folder that exists and is writable.");
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void require_writable(const std::string& path) {
  std::error_code ignored;
  if (fs::is_other(path, ignored)) return;  // to open a pipe and close it again would end its reader
  const OutputFile trial(path);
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
