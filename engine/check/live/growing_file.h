// Reads a file that another program is still writing.
#pragma once

#include "engine/base/descriptor.h"
#include "engine/base/file_version.h"

namespace kstep::check {

class GrowingFile {
 public:
  // The file need not exist yet. If it does and `is_stale`, it is not read until it has changed.
  GrowingFile(std::string path, bool is_stale);

  // Appends to `buffer` some of what is new, without waiting. Returns whether there was anything.
  bool read_more(std::string& buffer);
  // Whether what has been read is no longer in the file, as when its program has been started again.
  bool was_rewritten() const;

 private:
  std::string path_;
  std::optional<FileVersion> stale_version_;
  Descriptor file_;
  uint64_t inode_ = 0;
  int64_t offset_ = 0;
  std::string tail_;  // the last bytes that were read
};

}  // namespace kstep::check
