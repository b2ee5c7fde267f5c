// The reader of each format, as `read_table` calls them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/base/progress.h"
#include "engine/formats/source.h"
#include "engine/formats/table.h"

namespace kstep::formats {

class ByteReader;
class Input;
class TextStream;
struct FileContents;

constexpr std::string_view kColumnFileMark = "\x93KSTEP\r\n";

struct ReadRequest {
  const Source& source;
  Progress& progress;
  uint64_t most_rows;

  bool is_preview() const { return most_rows < kMaxRows; }
};

inline bool is_zip(std::string_view start) {
  return start.starts_with("PK\3\4") || start.starts_with("PK\5\6");
}
bool is_image(std::string_view start);  // PNG or JPEG
bool is_arrow(std::string_view start);  // Parquet, Feather or an Arrow stream
bool holds_workbook(Input& zip_archive);
bool is_workbook(Input& input);

// The names that Source::variable can choose from.
std::vector<std::string> sheet_names(Input& input, const std::string& path, Progress& progress);
std::vector<std::string> npz_array_names(Input& input);
std::vector<std::string> netcdf_array_names(Input& input, const Progress& progress);

// A reader may leave names empty or repeated. `read_table` fills them in and makes them unique.
Table read_delimited(TextStream& text, const ReadRequest& request);
Table read_npy(ByteReader& bytes, const ReadRequest& request);
Table read_npz(Input& input, const ReadRequest& request);
Table read_netcdf(Input& input, const ReadRequest& request);
Table read_column_file(const FileContents& contents, const ReadRequest& request);
Table read_arrow(Input& input, const ReadRequest& request);
Table read_workbook(Input& input, const ReadRequest& request);
Table read_image(std::string_view bytes, const ReadRequest& request);
Table read_sample(std::string_view name, const ReadRequest& request);

// These return nothing, and consume nothing, when the data is not of their kind.
std::optional<Table> read_arff(TextStream& text, const ReadRequest& request);
std::optional<Table> read_counted(TextStream& text, const ReadRequest& request);
std::optional<Table> read_libsvm(TextStream& text, const ReadRequest& request);
std::optional<Table> generate(const ReadRequest& request);

}  // namespace kstep::formats
