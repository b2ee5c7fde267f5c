// The entry point for reading data: files of every format, standard input, samples and generators.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/base/progress.h"
#include "engine/base/setting.h"
#include "engine/formats/table.h"

namespace kstep {

// What to read and how. Each option is as the user typed it; an empty one is worked out from the data.
struct Source {
  std::string location;  // a path, "-", "sample:iris" or "blobs:n=1e6,k=4"
  std::string variable;
  std::vector<std::string> missing;
  std::string delimiter;  // comma, semicolon, tab, space, or one character
  std::string decimal;    // point or comma
  std::string header;     // yes, no, or the header's line number

  // Whether the user has given this option. It is false for a setting that is no member of a Source.
  bool gives(Setting setting) const;
  bool operator==(const Source&) const = default;
};

// What a dialog should offer for reading some data.
struct SourceChoices {
  std::vector<Setting> unused;         // the options of a Source that have no meaning for it
  std::vector<std::string> variables;  // its sheets or arrays
};

// It opens only a regular file, since a pipe can be read only once, and takes anything else for text. It
// throws what reading the file would.
SourceChoices choices_for(const std::string& location, Progress& progress);

// Reads at most `most_rows` rows, so that a preview is quick whatever the file's size. Throws Cancelled when
// `progress` is cancelled, also while it waits for a pipe.
std::shared_ptr<const Table> read_table(const Source& source, Progress& progress,
                                        uint64_t most_rows = kMaxRows);

}  // namespace kstep
