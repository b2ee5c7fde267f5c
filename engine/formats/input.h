// The bytes of a file or of standard input, with gzip undone.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/progress.h"

struct gzFile_s;

namespace kstep::formats {

// Bytes that are read once, front to back.
class Bytes {
 public:
  virtual ~Bytes() = default;

  // Gives fewer than `count` only at the end.
  virtual size_t read(char* out, size_t count) = 0;
  virtual void skip(uint64_t count);
  // No more than this many bytes are left, where that is known.
  virtual std::optional<uint64_t> most_left() const { return std::nullopt; }
  // The share that has been read, or 0 where that is not known.
  virtual double share_read() const { return 0; }

  std::string take(size_t count);
};

// Bytes that stay in place for as long as the object lives.
struct Contents {
  std::shared_ptr<void> owner;
  std::string_view bytes;
};

class Input final : public Bytes {
 public:
  // "-" is standard input. Begins a task on `progress`, and advances it with each read.
  Input(const std::string& path, Progress& progress);

  size_t read(char* out, size_t count) override;
  void skip(uint64_t count) override;
  std::optional<uint64_t> most_left() const override;
  double share_read() const override;

  // The first few bytes, which `read` still delivers.
  std::string_view start() const { return start_; }
  // In place of `read`, for formats that jump about: a plain file is mapped, and all else is read into
  // memory.
  Contents contents();

 private:
  size_t fetch(char* out, size_t count);

  std::string path_;
  Progress& progress_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  int descriptor_ = -1;     // owned by file_
  uint64_t file_size_ = 0;  // 0 for a pipe
  bool plain_file_ = false;
  uint64_t file_position_ = 0;
  uint64_t delivered_ = 0;
  std::string start_;
};

}  // namespace kstep::formats
