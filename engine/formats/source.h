// The entry point for reading data: files of every format, standard input, samples and generators.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/base/progress.h"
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

  bool operator==(const Source&) const = default;
};

// Reads at most `most_rows` rows, so that a preview is quick whatever the file's size. Throws Cancelled when
// `progress` is cancelled, also while it waits for a pipe.
std::shared_ptr<const Table> read_table(const Source& source, Progress& progress,
                                        uint64_t most_rows = kMaxRows);

}  // namespace kstep
