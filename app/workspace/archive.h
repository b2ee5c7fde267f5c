// The .kstep file: every run, the breakpoints and the view. docs/debugging.md describes its format.
#pragma once

#include "app/workspace/player.h"
#include "app/workspace/view.h"
#include "engine/analysis/breakpoints.h"
#include "engine/base/errors.h"

namespace kstep {

struct Archive {
  Standing standing;  // for writing on a worker, its runs must be copies that nothing else extends
  std::vector<Breakpoint> breakpoints;
  View view;  // less its classes, which can be read again from `truth`
  double speed = kUsualSpeed;
  std::optional<Hit> hit;  // not written to a file
  std::string home;        // for an autosave: the file that the work belongs to, if any
};

// With runs of its own, which share their steps with the original's.
Archive copy_of(Archive archive);

// A table with no more values than this lies within the file.
constexpr uint64_t kMostEmbeddedValues = 200000;

bool is_archive_path(std::string_view path);
// Throws unless a workspace of this recipe's data can be saved there.
void check_archive_path(const std::string& path, const Recipe& recipe);

// Saves reading all of a large table again for each save. For one thread.
struct Checksums {
  std::weak_ptr<const Table> table;
  std::vector<uint32_t> columns;
};

// Atomic.
void write_archive(const std::string& path, const Archive& archive, Checksums& checksums, Progress& progress);

struct Reopening {
  std::string data_path;  // in place of the one in the file, if not empty
  DeviceOptions device;
  int threads = 0;
  std::function<void(Device&)> adapt;
};

// The data that a workspace refers to has moved or changed. Another `data_path` may help.
class DataNotFound : public InputError {
 public:
  DataNotFound(const std::string& message, std::string archive)
      : InputError(message), archive_path(std::move(archive)) {}

  std::string archive_path;
};

// Never alters the file.
Archive read_archive(const std::string& path, const Reopening& reopening, Progress& progress);

}  // namespace kstep
