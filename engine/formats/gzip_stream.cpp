// Reads a file or a pipe, and decompresses it if it is gzip.
#include "engine/formats/gzip_stream.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "engine/base/files.h"

namespace kstep::formats {
namespace {

constexpr size_t kBufferBytes = size_t{1} << 16;
constexpr std::string_view kGzipMark = "\x1F\x8B";

std::shared_ptr<z_stream> new_inflater() {
  constexpr int kGzipWindow = 15 + 16;  // zlib's code for the largest window, with a gzip header
  std::shared_ptr<z_stream> inflater(new z_stream{}, [](z_stream* stream) {
    inflateEnd(stream);
    delete stream;
  });
  if (inflateInit2(inflater.get(), kGzipWindow) != Z_OK) throw std::bad_alloc();
  return inflater;
}

}  // namespace

GzipStream::GzipStream(std::string path, const Progress* progress)
    : path_(std::move(path)),
      progress_(progress),
      buffer_(std::make_unique_for_overwrite<char[]>(kBufferBytes)) {
  file_ = path_ == "-" ? Descriptor::duplicate(STDIN_FILENO) : Descriptor::open_to_read(path_);
  if (!file_.is_open()) throw_read_error(path_);
  struct stat status {};
  if (fstat(file_.number(), &status) == 0 && S_ISREG(status.st_mode) &&
      lseek(file_.number(), 0, SEEK_CUR) == 0)
    file_size_ = status.st_size;
  if (at_gzip_member()) inflater_ = new_inflater();
}

size_t GzipStream::read_some(char* out, size_t count) {
  if (count == 0) return 0;
  if (is_compressed()) return inflate_some(out, count);
  if (unused_.empty() && count >= kBufferBytes) return read_file(out, count);
  if (unused_.empty()) refill();
  const size_t length = unused_.copy(out, count);
  unused_.remove_prefix(length);
  return length;
}

void GzipStream::seek_ahead(uint64_t count) {
  const size_t buffered = std::min<uint64_t>(count, unused_.size());
  unused_.remove_prefix(buffered);
  if (count == buffered) return;
  if (lseek(file_.number(), static_cast<off_t>(count - buffered), SEEK_CUR) < 0) throw_read_error(path_);
  bytes_read_ += count - buffered;
}

size_t GzipStream::read_file(char* out, size_t count) {
  if (file_ended_) return 0;
  const ptrdiff_t length = file_.read_some(out, count, progress_);
  if (length < 0) throw_read_error(path_);
  file_ended_ = length == 0;
  bytes_read_ += length;
  return length;
}

// Adds to the unused bytes. Returns false at the end of the file.
bool GzipStream::refill() {
  const size_t kept = unused_.size();
  if (kept > 0) std::memmove(buffer_.get(), unused_.data(), kept);
  unused_ = {buffer_.get(), kept};
  const size_t length = read_file(buffer_.get() + kept, kBufferBytes - kept);
  unused_ = {buffer_.get(), kept + length};
  return length > 0;
}

bool GzipStream::at_gzip_member() {
  while (unused_.size() < kGzipMark.size()) {
    if (!refill()) return false;
  }
  return unused_.starts_with(kGzipMark);
}

size_t GzipStream::inflate_some(char* out, size_t count) {
  z_stream& stream = *inflater_;
  const auto room = static_cast<uInt>(std::min<size_t>(count, UINT_MAX));
  stream.next_out = reinterpret_cast<Bytef*>(out);
  stream.avail_out = room;
  while (stream.avail_out == room && !damaged_) {
    if (between_members_) {
      if (!at_gzip_member()) break;
      inflateReset(&stream);
    }
    if (unused_.empty()) refill();
    stream.next_in = reinterpret_cast<const Bytef*>(unused_.data());
    stream.avail_in = static_cast<uInt>(unused_.size());
    // At the end of a file that is cut short, `inflate` can make no progress and returns Z_BUF_ERROR.
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    unused_.remove_prefix(unused_.size() - stream.avail_in);
    between_members_ = status == Z_STREAM_END;
    damaged_ = status != Z_OK && status != Z_STREAM_END;
  }
  return room - stream.avail_out;
}

}  // namespace kstep::formats
