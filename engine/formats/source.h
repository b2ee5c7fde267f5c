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

// The name that kstep 0.1.0 gave a first column such as "# of rooms". Scripts and saved files may still use
// it.
std::string_view without_hash(std::string_view name);

// The position of a column given by name or by number. If there is none, the error lists all columns.
size_t find_column(const Table& table, const std::string& name);

// The columns to fit: those named, or else every column of numbers, less those excluded. Throws the fault of
// a chosen column, and adds to `notes` what the default choice leaves out and why.
std::vector<size_t> choose_columns(const Table& table, const std::vector<std::string>& names,
                                   std::vector<std::string>& notes,
                                   const std::vector<std::string>& excluded = {});

}  // namespace kstep
