// The .kstep file: every run, the breakpoints and the view. docs/debugging.md describes its format.
#pragma once

#include "app/playback/player.h"
#include "app/view/view.h"
#include "engine/analysis/breakpoints.h"
#include "engine/analysis/sweep.h"
#include "engine/base/errors.h"
#include "engine/job/overwrite_guard.h"

namespace kstep {

// A workspace's state, for saving, for a lesson's pages and for exports.
struct Snapshot {
  RunSelection selection;  // for writing on a worker, its runs must be copies that nothing else extends
  std::vector<Breakpoint> breakpoints;
  View view;  // its classes are not written, since they can be read again from `truth`
  double speed = kUsualSpeed;
  std::optional<Hit> hit;     // not written to a file
  std::string original_path;  // for an autosave: the file that the work belongs to, if any

  // The latest sweep, for a lesson's pages and for exports. It is not written to a file.
  SweepScope sweep_scope;
  std::vector<SweepRun> sweep_runs;
};

// A copy with runs of its own, which share their immutable steps with the original.
Snapshot copy_of(Snapshot snapshot);

bool is_workspace_path(std::string_view path);
// Throws unless a workspace can be saved there without replacing one of `inputs`.
void check_workspace_path(const std::string& path, const InputFiles& inputs);

// A cache of a large table's checksums, so that each save need not read it all. For one thread.
struct Checksums {
  std::weak_ptr<const Table> table;
  std::vector<uint32_t> columns;
};

// The file appears whole or not at all. `before_commit` may throw, which leaves an existing file as it is.
void write_workspace(const std::string& path, const Snapshot& snapshot, Checksums& checksums,
                     Progress& progress, const std::function<void()>& before_commit = {});

struct OpenOptions {
  std::string data_path;  // in place of the one in the file, if not empty
  DeviceOptions device;
  int threads = 0;
  std::function<void(Device&)> adapt;
};

// The data that a workspace refers to has moved or changed. Another `data_path` may help.
class DataNotFound : public InputError {
 public:
  DataNotFound(std::string why, std::string path)
      : InputError(why + " Find that file, and name it with --data."),
        cause(std::move(why)),
        workspace_path(std::move(path)) {}

  std::string cause;  // the message without its remedy
  std::string workspace_path;
};

// Never alters the file.
Snapshot read_workspace(const std::string& path, const OpenOptions& open_options, Progress& progress);

}  // namespace kstep
