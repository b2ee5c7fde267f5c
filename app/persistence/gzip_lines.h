// Lines of text in a gzip file, whose checksum shows any damage.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/base/files.h"

struct z_stream_s;
struct gzFile_s;

namespace kstep {

// The file appears whole, on `commit`, or not at all.
class GzipWriter {
 public:
  explicit GzipWriter(const std::string& path);

  void write_line(std::string line);
  void commit();

 private:
  void compress(std::string_view bytes, bool last);

  OutputFile file_;
  std::shared_ptr<z_stream_s> stream_;
};

// Also reads a file that is not packed.
class GzipReader {
 public:
  // Throws an InputError if the file cannot be opened.
  explicit GzipReader(const std::string& path);

  // Empty at the end of the file, at damage, and at a line that is longer than `most_bytes`.
  std::optional<std::string> read_line(size_t most_bytes);
  bool damaged() const { return damaged_; }

 private:
  std::shared_ptr<gzFile_s> file_;
  bool damaged_ = false;
};

}  // namespace kstep
