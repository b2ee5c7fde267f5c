// Detects the format of the data from the location and the first bytes, and calls its reader.
#include "engine/formats/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/binary/npy.h"
#include "engine/formats/columns.h"
#include "engine/formats/readers.h"
#include "engine/formats/text/text_stream.h"

namespace kstep {

namespace {

using formats::ReadRequest;

// "data/iris.csv.gz" is "iris".
std::string short_name(std::string_view path) {
  if (path == "-") return "standard input";
  path.remove_prefix(path.rfind('/') + 1);
  if (path.size() > 3 && path.ends_with(".gz")) path.remove_suffix(3);
  const size_t dot = path.rfind('.');
  return formats::as_utf8(dot == 0 ? path : path.substr(0, dot));
}

void refuse_other_formats(std::string_view start) {
  constexpr std::string_view kMatlab =
      "a MATLAB file. Save the matrix as CSV with writematrix, or as .npy after scipy.io.loadmat";
  constexpr std::string_view kOtherImage = "an image, but neither PNG nor JPEG. Save it as one of those";
  constexpr std::pair<std::string_view, std::string_view> kOthers[] = {
      {"MATLAB 5.0 MAT", kMatlab},
      {"MATLAB 7.3 MAT", kMatlab},
      {"GIF87a", kOtherImage},
      {"GIF89a", kOtherImage},
      {{"II*\0", 4}, kOtherImage},  // TIFF, in either byte order
      {{"MM\0*", 4}, kOtherImage},
      {"SQLite format 3", "an SQLite database. Export the table as CSV"},
      {"%PDF-", "a PDF. Export the table as CSV"},
      {"\3757zXZ", "packed with xz. Unpack it first"},
      {"BZh91AY", "packed with bzip2. Unpack it first"},
      {"\x28\xB5\x2F\xFD", "packed with zstd. Unpack it first"}};
  for (const auto& [mark, words] : kOthers) {
    if (start.starts_with(mark)) throw InputError(fmt::format("the file is {}.", words));
  }
  // WebP, HEIC and AVIF begin with a length.
  for (const auto& [at, mark] : {std::pair{8U, "WEBPVP8"}, {4U, "ftypheic"}, {4U, "ftypavif"}}) {
    if (start.find(mark) == at) throw InputError(fmt::format("the file is {}.", kOtherImage));
  }
}

void note_unused(Table& table, Setting setting, const std::string& value) {
  if (!value.empty())
    table.notes.push_back(fmt::format("Ignored {}, which has no meaning for this format.", mention(setting)));
}

// For a format that is not delimited text: notes the text options that were given in vain.
Table with_fixed_syntax(Table table, const Source& source) {
  note_unused(table, Setting::delimiter, source.delimiter);
  note_unused(table, Setting::decimal, source.decimal);
  note_unused(table, Setting::header, source.header);
  return table;
}

// For a format that holds a single array: notes that a variable was named in vain.
Table with_one_array(Table table, const Source& source) {
  if (!source.variable.empty()) {
    table.notes.push_back(fmt::format(
        "Ignored the sheet or variable {}, since this format holds only one table.", quote(source.variable)));
  }
  return table;
}

Table read_text(formats::Input& input, const ReadRequest& request) {
  formats::TextStream text(input, request.progress);
  if (std::optional<Table> table = read_arff(text, request))
    return with_fixed_syntax(std::move(*table), request.source);
  if (std::optional<Table> table = read_libsvm(text, request))
    return with_fixed_syntax(std::move(*table), request.source);
  if (std::optional<Table> table = read_counted(text, request)) return std::move(*table);
  return read_delimited(text, request);
}

Table read_stored(const ReadRequest& request) {
  const Source& source = request.source;
  if (std::error_code ignored;
      source.location != "-" && std::filesystem::is_directory(source.location, ignored)) {
    throw InputError(
        fmt::format("cannot read {}: it is a folder. Name one file. If it holds a partitioned Parquet table, "
                    "join the parts in Python first: pandas.read_parquet(folder).to_parquet(file).",
                    quote(source.location)));
  }
  formats::Input input(source.location, request.progress);
  const std::string_view start = input.start();
  if (start.empty()) {
    throw InputError(fmt::format("{} is empty. Check that the data was saved.",
                                 source.location == "-" ? "standard input" : quote(source.location)));
  }
  if (start.starts_with(formats::kNpyMark))
    return with_one_array(with_fixed_syntax(read_npy(input, request), source), source);
  if (start.starts_with(formats::kColumnFileMark))
    return with_one_array(with_fixed_syntax(read_column_file(input.contents(), request), source), source);
  if (formats::is_image(start)) {
    Table table = read_image(input.contents().bytes, request);
    note_unused(table, Setting::missing, join(source.missing, ","));
    return with_one_array(with_fixed_syntax(std::move(table), source), source);
  }
  if (std::optional<Table> table = read_arrow(input, request))
    return with_one_array(with_fixed_syntax(std::move(*table), source), source);
  if (is_workbook(input)) {
    Table table = read_workbook(input, request);
    note_unused(table, Setting::delimiter, source.delimiter);
    return table;
  }
  if (formats::is_zip(start)) return with_fixed_syntax(read_npz(input, request), source);
  for (const std::string_view mark : {"CDF\1", "CDF\2", "CDF\5", "\x89HDF"}) {
    if (start.starts_with(mark)) return with_fixed_syntax(read_netcdf(input, request), source);
  }
  refuse_other_formats(start);
  return with_one_array(read_text(input, request), source);
}

Table read_any(const ReadRequest& request) {
  constexpr std::string_view kSample = "sample:";
  const std::string_view location = request.source.location;
  if (location.starts_with(kSample)) return read_sample(location.substr(kSample.size()), request);
  if (std::optional<Table> table = generate(request)) return std::move(*table);
  Table table = read_stored(request);
  if (table.name.empty()) table.name = short_name(location);
  return table;
}

}  // namespace

std::shared_ptr<const Table> read_table(const Source& source, Progress& progress, uint64_t most_rows) {
  Table table = read_any({source, progress, std::clamp<uint64_t>(most_rows, 1, kMaxRows)});
  if (table.rows == 0) {
    throw InputError(
        fmt::format("the table is empty: no row of data follows the header when it is read as {}. Check the "
                    "file, or use {}.",
                    table.format, mention(Setting::header, "no")));
  }
  formats::normalize_names(table.columns);
  formats::add_default_faults(table.columns);
  return std::make_shared<const Table>(std::move(table));
}

}  // namespace kstep
