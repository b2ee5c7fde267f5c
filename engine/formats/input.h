// The bytes of a file or of standard input, decompressed if they are gzip.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/progress.h"
#include "engine/formats/gzip_stream.h"

namespace kstep::formats {

// Bytes that are read once, front to back.
class ByteReader {
 public:
  virtual ~ByteReader() = default;

  // Returns how many bytes it read, which is fewer than `count` only at the end.
  virtual size_t read(char* out, size_t count) = 0;
  virtual void skip(uint64_t count);
  // An upper bound on the bytes that are left, if one is known.
  virtual std::optional<uint64_t> most_left() const { return std::nullopt; }
  // The fraction that has been read, or 0 if that is not known.
  virtual double share_read() const { return 0; }

  std::string take(size_t count);
};

// A whole file in memory. `owner` keeps `bytes` valid.
struct FileContents {
  std::shared_ptr<void> owner;
  std::string_view bytes;
};

class Input final : public ByteReader {
 public:
  // "-" is standard input. Begins a task on `progress`, and advances it with each read. Any wait for
  // a pipe ends in Cancelled when `progress` is cancelled.
  Input(const std::string& path, Progress& progress);

  size_t read(char* out, size_t count) override;
  void skip(uint64_t count) override;
  std::optional<uint64_t> most_left() const override;
  double share_read() const override;

  // The first few bytes, which `read` still delivers.
  std::string_view start() const { return start_; }
  // For formats that need random access, in place of `read`. An uncompressed regular file is mapped, and
  // anything else is read into memory. It may be called again.
  FileContents contents();

 private:
  size_t fetch(char* out, size_t count);

  std::string path_;
  Progress& progress_;
  GzipStream stream_;
  bool plain_file_ = false;     // a regular file that is not compressed, and so can be mapped or sought in
  uint64_t file_position_ = 0;  // as last reported to progress_
  uint64_t delivered_ = 0;      // bytes that `read` has returned or `skip` has passed
  std::string start_;
  FileContents contents_;
};

// It does not own the bytes.
class MemoryReader final : public ByteReader {
 public:
  explicit MemoryReader(std::string_view bytes) : rest_(bytes) {}

  size_t read(char* out, size_t count) override {
    const size_t length = rest_.copy(out, count);
    rest_.remove_prefix(length);
    return length;
  }

 private:
  std::string_view rest_;
};

}  // namespace kstep::formats
