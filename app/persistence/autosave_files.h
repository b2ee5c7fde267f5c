// A window's autosave file, and those that other windows have left behind.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/base/descriptor.h"

namespace kstep {

// An autosave that no living window holds: its window crashed, was killed, or set the work aside.
struct AbandonedAutosave {
  std::string path;
  std::string time;  // "25 Dec, 14:02"
};

// A living window holds a lock on its file. The lock dies with the process, which marks the file as
// abandoned.
class AutosaveFiles {
 public:
  // In $XDG_STATE_HOME, or else in ~/.local/state. Empty if there is no home.
  static std::string usual_folder();

  // Creates nothing until `own_path` or `unlocked_path` is called.
  explicit AutosaveFiles(std::filesystem::path folder);
  ~AutosaveFiles();  // removes this window's file
  AutosaveFiles(const AutosaveFiles&) = delete;
  AutosaveFiles& operator=(const AutosaveFiles&) = delete;

  // Where this window autosaves. Throws if the folder cannot be used.
  std::string own_path();
  void remove_own() const;
  // A new name that no window holds, so that a file written there counts as abandoned at once.
  std::string unlocked_path() const;

  std::optional<AbandonedAutosave> newest_abandoned() const;
  static void discard(const std::string& abandoned);
  // Makes an abandoned file this window's own.
  void take_over(const std::string& abandoned);

 private:
  std::filesystem::path folder_;
  std::filesystem::path own_;
  Descriptor lock_;
};

}  // namespace kstep
