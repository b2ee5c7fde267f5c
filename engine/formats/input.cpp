// The bytes of a file or of standard input, with gzip undone by zlib.
#include "engine/formats/input.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace kstep::formats {

namespace {

constexpr size_t kStepBytes = size_t{1} << 22;  // between two looks at the cancel flag

[[noreturn]] void cannot_read(const std::string& path) {
  const std::string cause = std::strerror(errno);
  throw InputError(fmt::format("cannot read {}: {}. {}", quote(path), cause,
                               path.find("://") == std::string::npos
                                   ? "Check the path."
                                   : "Only local files are read, so download it first."));
}

}  // namespace

void Bytes::skip(uint64_t count) {
  while (count > 0) {
    const size_t length = take(std::min<uint64_t>(count, kStepBytes)).size();
    if (length == 0) return;
    count -= length;
  }
}

std::string Bytes::take(size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read(bytes.data(), count));
  return bytes;
}

Input::Input(const std::string& path, Progress& progress)
    : path_(path), progress_(progress), file_(nullptr, gzclose) {
  descriptor_ =
      path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) cannot_read(path);
  struct stat status {};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) && lseek(descriptor_, 0, SEEK_CUR) == 0) {
    file_size_ = status.st_size;
  }
  file_.reset(gzdopen(descriptor_, "rb"));  // passes through what is not gzip
  if (!file_) {
    close(descriptor_);
    throw std::bad_alloc();
  }
  gzbuffer(file_.get(), 1 << 16);
  progress.begin("Reading", file_size_);
  start_.resize(16);
  start_.resize(fetch(start_.data(), start_.size()));
  plain_file_ = file_size_ > 0 && gzdirect(file_.get()) != 0;
}

size_t Input::fetch(char* out, size_t count) {
  size_t done = 0;
  while (done < count) {
    const int length = gzread(file_.get(), out + done, std::min(count - done, kStepBytes));
    int code = Z_OK;
    gzerror(file_.get(), &code);
    if (code == Z_ERRNO) cannot_read(path_);
    if (code != Z_OK) {
      throw InputError(
          fmt::format("the gzip data in {} is cut short or damaged. Copy it again.", quote(path_)));
    }
    if (length <= 0) break;
    done += length;
    const uint64_t position = std::max<int64_t>(gzoffset(file_.get()), file_position_);
    progress_.advance(position - file_position_);
    file_position_ = position;
  }
  return done;
}

size_t Input::read(char* out, size_t count) {
  size_t done = delivered_ < start_.size() ? start_.copy(out, count, delivered_) : 0;
  done += fetch(out + done, count - done);
  delivered_ += done;
  return done;
}

void Input::skip(uint64_t count) {
  if (!plain_file_ || delivered_ < start_.size()) return Bytes::skip(count);
  if (gzseek(file_.get(), static_cast<z_off_t>(count), SEEK_CUR) < 0) cannot_read(path_);
  delivered_ += count;
}

std::optional<uint64_t> Input::most_left() const {
  if (!plain_file_) return std::nullopt;
  return file_size_ - std::min(file_size_, delivered_);
}

double Input::share_read() const {
  return file_size_ == 0
             ? 0
             : std::min(1.0, static_cast<double>(file_position_) / static_cast<double>(file_size_));
}

Contents Input::contents() {
  if (plain_file_) {
    void* address = mmap(nullptr, file_size_, PROT_READ, MAP_PRIVATE, descriptor_, 0);
    if (address == MAP_FAILED) cannot_read(path_);
    return {std::shared_ptr<void>(address, [size = file_size_](void* mapped) { munmap(mapped, size); }),
            {static_cast<const char*>(address), file_size_}};
  }
  const auto bytes = std::make_shared<std::string>();
  for (std::string piece; !(piece = take(kStepBytes)).empty(); bytes->append(piece)) {
    if (bytes->size() + piece.size() > bytes->capacity())
      require_memory(2 * bytes->size(), "unpacking the data");
  }
  return {bytes, *bytes};
}

}  // namespace kstep::formats
