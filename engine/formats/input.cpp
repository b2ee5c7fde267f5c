// The bytes of a file or of standard input, decompressed if they are gzip.
#include "engine/formats/input.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/memory.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"

namespace kstep::formats {

namespace {

constexpr size_t kStepBytes = size_t{1} << 22;  // read between two reports of progress

// Names the task before the stream opens, so that it is shown during a wait for a pipe.
const Progress* begin_reading(Progress& progress) {
  progress.begin("Reading");
  return &progress;
}

// Reads from `position` on, with all threads. Returns how many bytes it read, which is fewer than `count`
// only if the file ends first.
size_t read_in_parallel(const Descriptor& file, const std::string& path, uint64_t position, char* out,
                        size_t count, Progress& progress) {
  const Slices slices(count, kStepBytes, count);
  std::vector<size_t> file_ends(slices.size(), count);
  slices.run([&](size_t slice, size_t begin, size_t end) {
    while (begin < end) {
      const ssize_t length =
          pread(file.number(), out + begin, end - begin, static_cast<off_t>(position + begin));
      if (length < 0 && errno == EINTR) continue;
      if (length < 0) throw_read_error(path);
      if (length == 0) {
        file_ends[slice] = begin;
        return;
      }
      begin += length;
      progress.advance(length);
    }
  });
  return std::ranges::min(file_ends);
}

}  // namespace

void ByteReader::skip(uint64_t count) {
  while (count > 0) {
    const size_t length = take(std::min<uint64_t>(count, kStepBytes)).size();
    if (length == 0) return;
    count -= length;
  }
}

std::string ByteReader::take(size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read(bytes.data(), count));
  return bytes;
}

Input::Input(const std::string& path, Progress& progress)
    : path_(path), progress_(progress), stream_(path, begin_reading(progress)) {
  plain_file_ = stream_.file_size() > 0 && !stream_.is_compressed();
  progress.begin("Reading", stream_.file_size());
  start_.resize(16);
  start_.resize(fetch(start_.data(), start_.size()));
}

size_t Input::fetch(char* out, size_t count) {
  size_t done = 0;
  if (plain_file_ && count > 2 * kStepBytes) {
    done = read_in_parallel(stream_.file(), path_, stream_.file_position(), out, count, progress_);
    stream_.seek_ahead(done);
    file_position_ += done;
  }
  while (done < count) {
    const size_t length = stream_.read_some(out + done, std::min(count - done, kStepBytes));
    if (stream_.is_damaged()) {
      throw InputError(
          fmt::format("the gzip data in {} is cut short or damaged. Copy it again.", quote(path_)));
    }
    if (length == 0) break;
    done += length;
    progress_.advance(stream_.file_position() - file_position_);
    file_position_ = stream_.file_position();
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
  if (!plain_file_ || delivered_ < start_.size()) return ByteReader::skip(count);
  stream_.seek_ahead(count);
  delivered_ += count;
}

std::optional<uint64_t> Input::most_left() const {
  if (!plain_file_) return std::nullopt;
  return stream_.file_size() - std::min(stream_.file_size(), delivered_);
}

double Input::share_read() const {
  const auto size = static_cast<double>(stream_.file_size());
  return size == 0 ? 0 : std::min(1.0, static_cast<double>(file_position_) / size);
}

FileContents Input::contents() {
  if (contents_.owner) return contents_;
  if (plain_file_) {
    const uint64_t size = stream_.file_size();
    void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, stream_.file().number(), 0);
    if (address == MAP_FAILED) throw_read_error(path_);
    return {std::shared_ptr<void>(address, [size](void* mapped) { munmap(mapped, size); }),
            {static_cast<const char*>(address), size}};
  }
  const auto bytes = std::make_shared<std::string>();
  for (std::string piece; !(piece = take(kStepBytes)).empty(); bytes->append(piece)) {
    if (bytes->size() + piece.size() > bytes->capacity())
      require_memory(2 * bytes->size(), "unpacking the data");
  }
  contents_ = {bytes, *bytes};
  return contents_;
}

}  // namespace kstep::formats
