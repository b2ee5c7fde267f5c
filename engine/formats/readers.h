// The reader of each format, as `read_table` calls them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/base/progress.h"
#include "engine/formats/source.h"
#include "engine/formats/table.h"

namespace kstep::formats {

class Bytes;
class Input;
class TextStream;

struct Request {
  const Source& source;
  Progress& progress;
  uint64_t most_rows;

  bool is_preview() const { return most_rows < kMaxRows; }
};

// A reader may leave columns unnamed or named alike, and a file's table unnamed: `read_table` mends both.
Table read_delimited(TextStream& text, const Request& request);
Table read_npy(Bytes& bytes, const Request& request);
Table read_npz(Input& input, const Request& request);
Table read_netcdf(Input& input, const Request& request);
Table read_sample(std::string_view name, const Request& request);

// These return nothing, and consume nothing, when the data is not of their kind.
std::optional<Table> read_arff(TextStream& text, const Request& request);
std::optional<Table> read_counted(TextStream& text, const Request& request);
std::optional<Table> generate(const Request& request);

}  // namespace kstep::formats
