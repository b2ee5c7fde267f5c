// Lines of text in a gzip file, whose checksum shows any damage.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/base/files.h"
#include "engine/formats/gzip_stream.h"

struct z_stream_s;

namespace kstep {

// The file appears whole, on `commit`, or not at all.
class GzipWriter {
 public:
  // With a `progress`, which must outlive the object, a wait for a pipe can be cancelled.
  explicit GzipWriter(const std::string& path, const Progress* progress = nullptr);

  void write_line(std::string line);
  void commit();

 private:
  void compress(std::string_view bytes, bool last);

  OutputFile file_;
  std::shared_ptr<z_stream_s> stream_;
};

// Also reads a file that is not compressed.
class GzipReader {
 public:
  // Throws an InputError if the file cannot be read. With a `progress`, which must outlive the object, a wait
  // for a pipe can be cancelled.
  explicit GzipReader(const std::string& path, const Progress* progress = nullptr)
      : stream_(path, progress) {}

  // The next line, with its line feed. Empty at the end of the file, at damage, and at a line that is longer
  // than `most_bytes`.
  std::optional<std::string> read_line(size_t most_bytes);
  bool damaged() const { return damaged_; }

 private:
  formats::GzipStream stream_;
  std::string unread_;  // decompressed text after the last line that was returned
  bool damaged_ = false;
};

}  // namespace kstep
