// Tells one content of a file from another without reading it.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>

namespace kstep {

struct FileVersion {
  uint64_t inode = 0;
  int64_t size = 0;
  int64_t modified_ns = 0;

  // Empty if there is no such file.
  static std::optional<FileVersion> of(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return FileVersion{status.st_ino, status.st_size,
                       status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec};
  }
  bool operator==(const FileVersion&) const = default;
};

}  // namespace kstep
