// Reads a file or a pipe, and decompresses it if it is gzip.
//
// zlib's own gzread would do the same, but it blocks inside `read`, where a cancellation cannot reach it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "engine/base/descriptor.h"

struct z_stream_s;

namespace kstep::formats {

// Gzip members that follow one another are read as one stream, and other bytes after the last are ignored.
// Every call may throw Cancelled, or an InputError if the file cannot be read.
class GzipStream {
 public:
  // "-" is standard input. Waits for the first bytes, which show the format. `progress` may be null, and
  // otherwise must outlive the object.
  GzipStream(std::string path, const Progress* progress);

  // Returns at least one byte, or 0 at the end of the data and at damage.
  size_t read_some(char* out, size_t count);
  // Moves on by `count` bytes without reading them. Only for a regular file that is not compressed.
  void seek_ahead(uint64_t count);

  bool is_compressed() const { return inflater_ != nullptr; }
  // Whether the gzip data was found to be cut short or corrupt.
  bool is_damaged() const { return damaged_; }
  // How many of the file's own bytes have been used.
  uint64_t file_position() const { return bytes_read_ - unused_.size(); }
  // The size of a regular file that is read from its start, and 0 for anything else.
  uint64_t file_size() const { return file_size_; }
  const Descriptor& file() const { return file_; }

 private:
  size_t read_file(char* out, size_t count);
  bool refill();
  bool at_gzip_member();
  size_t inflate_some(char* out, size_t count);

  std::string path_;
  const Progress* progress_;
  Descriptor file_;
  uint64_t file_size_ = 0;
  uint64_t bytes_read_ = 0;
  std::unique_ptr<char[]> buffer_;
  std::string_view unused_;  // the part of buffer_ that has been read from the file and not yet used
  std::shared_ptr<z_stream_s> inflater_;
  bool file_ended_ = false;  // a terminal or a named pipe would wait again if it were read past its end
  bool between_members_ = false;
  bool damaged_ = false;
};

}  // namespace kstep::formats
